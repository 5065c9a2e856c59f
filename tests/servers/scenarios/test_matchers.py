from decimal import Decimal

from twentyfold_core.task import Calculation
from twentyfold_servers.scenarios.matchers import fact, without_operands


def test_a_rival_that_equals_a_number_in_the_working_is_dropped():
    working = [Calculation(value="331.40", how="840.00 x 144 / 365")]
    told = fact(Decimal("331.40"), rivals=[Decimal("144.00"), Decimal("329.10")])
    assert without_operands(told, working).rivals == ["329.10"]
