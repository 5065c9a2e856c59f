"""The domain object."""

from pathlib import Path

import twentyfold_booking
from twentyfold_pressure.booking.models import Base
from twentyfold_systems import data_folder

domain = twentyfold_booking.domain.extended(
    "booking-pressure", models=Base, folder=Path(__file__).parent, data=data_folder("booking-pressure")
)
