"""Keep the simulated plant in a store, ending at the present time."""

from dataclasses import asdict

from sensorsift.app.demo.simulation import Simulation
from sensorsift.app.workflows.workspace import Workspace, default_address
from sensorsift.errors import BadInput
from sensorsift.plant.time import MINUTE
from sensorsift.store import batches, catalog
from sensorsift.store.database import now

SOURCE = "simulated plant"
FRESH_FOR = 20 * MINUTE


def open_demo(address: str | None, zone: str | None) -> Workspace:
    """Simulated readings are renewed when they have aged. Decisions and imported files stay."""
    workspace = Workspace(address or default_address("demo"), zone)
    earlier = [entry for entry in batches.history(workspace.db) if entry.source == SOURCE]
    if address and not earlier and workspace.snapshot().sensors:
        raise BadInput(
            f"{workspace.db.name} holds a plant's data. Give the demo an empty store, or omit --db."
        )
    if not earlier or earlier[0].undone or earlier[0].at < now() - FRESH_FOR:
        from sensorsift.app.demo.hydro import simulate_hydro
        from sensorsift.app.demo.pot_room import simulate_pot_room

        end = (now() // MINUTE + 1) * MINUTE
        simulations = simulate_pot_room(end), simulate_hydro(end)
        batches.erase(workspace.db, SOURCE)
        store_simulations(workspace, *simulations)
    return workspace


def store_simulations(workspace: Workspace, *simulations: Simulation) -> None:
    readings = {sensor: own for simulation in simulations for sensor, own in simulation.readings.items()}
    known = workspace.snapshot().by_name
    ids = catalog.reserve_ids(workspace.db, (sensor.name for sensor in readings))
    entries = {
        sensor.name: {field: value for field, value in asdict(sensor).items() if field in catalog.BLANK}
        for sensor in readings
        if sensor.name not in known
    }
    with batches.Batch(workspace.db, SOURCE, workspace.user) as batch:
        for sensor, own in readings.items():
            batch.add(ids[sensor.name], own)
        batch.publish(entries, {"sensors": len(readings), "readings": sum(map(len, readings.values()))})
