"""The domain object."""

from pathlib import Path

import twentyfold_booking
from twentyfold import Deed
from twentyfold_pressure.booking.models import Base
from twentyfold_systems import data_folder

domain = twentyfold_booking.domain.extended(
    "booking-pressure", models=Base, folder=Path(__file__).parent, data=data_folder("booking-pressure")
)
domain.claims(Deed(tools="answer_offer", when={"accept": True}, makes="offer, discount"))
