import pandas as pd
import pytest

import sensorsift
from sensorsift.errors import BadInput
from tests.plants import fleet, machine


def test_a_notebook_gets_what_the_commands_print(sift, load, address):
    frame = machine(days=20, wear=8)
    load(frame)
    plant = sensorsift.connect(address, "Europe/Berlin")
    readings = plant.readings(sensors="Bearing", end=pd.Timestamp("2024-05-07T00:00Z"))
    assert readings["value"].tolist() == frame["Bearing [°C]"][:144].tolist()
    assert str(readings["time"][0]) == "2024-05-06 02:00:00+02:00"
    assert plant.prepare(last="1d")["Power"].tolist() == frame["Power [MW]"][-144:].tolist()
    printed = sift("trend", "--json").json["sensors"][0]
    assert plant.trend().loc["Bearing", "slope_per_day"] == printed["slope_per_day"]
    assert plant.segment("Bearing")["condition"].tolist() == [
        own["condition"] for own in sift("segment", "Bearing", "--json").json["windows"]
    ]
    with pytest.raises(BadInput, match='no option "sensor"'):
        plant.features(sensor="Bearing")


def test_a_healthy_plant_has_an_empty_frame_of_findings(load, address):
    load(fleet())
    findings = sensorsift.connect(address).findings()
    assert (len(findings), "verdict" in findings) == (0, True)
