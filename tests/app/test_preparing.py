import numpy as np
import pandas as pd
import pytest

from sensorsift.app.workflows.preparing import ready_recipes
from tests.plants import fleet, machine, minutes

LONG = """time,sensor,value,quality
2024-05-06T00:00:00Z,=A,1,good
2024-05-06T00:01:00Z,=A,2,uncertain
2024-05-06T00:02:00Z,=A,99,bad
2024-05-06T00:03:00Z,=A,4,good
2024-05-06T00:00:00Z,filled,5,good
2024-05-06T00:01:00Z,filled,6,good
2024-05-06T00:02:00Z,filled,7,good
2024-05-06T00:03:00Z,filled,8,good
"""


def test_a_recipe_marks_what_it_filled_and_leaves_the_store_alone(sift, write, tmp_path):
    sift("import", write(LONG))
    before = sift("export").out
    recipe = write('\ufeff[[steps]]\r\nname = "quality"\r\n[[steps]]\r\nname = "linear"\r\n', "r.toml")
    result = sift("prepare", recipe, "--out", tmp_path / "out.csv", "--json").json
    assert [(step["name"], step["causal"], step["changed"]) for step in result["steps"]] == [
        ("quality", True, 1),
        ("linear", False, 2),
    ]
    written = pd.read_csv(tmp_path / "out.csv", keep_default_na=False)
    assert written["time"][1] == "2024-05-06T00:01:00Z"
    assert written["=A"].tolist() == [1, 2, 3, 4]
    assert written["filled (sensor)"].tolist() == [5, 6, 7, 8]
    assert written["filled"].tolist() == ["", "=A", "=A", ""]
    assert written["training"].tolist() == [True, True, True, False]
    assert sift("export").out == before


def test_the_record_makes_the_same_table_after_more_readings_came(sift, load, write, tmp_path):
    frame = fleet(3, 600)
    load(frame[:400])
    recipe = write('[[steps]]\nname = "z_score"\n[[steps]]\nname = "jitter"\n', "r.toml")
    sift("prepare", recipe, "--out", tmp_path / "a.parquet", "--record", tmp_path / "record.toml")
    load(frame[400:])
    sift("prepare", tmp_path / "record.toml", "--out", tmp_path / "b.parquet")
    first, again = (pd.read_parquet(tmp_path / f"{name}.parquet") for name in "ab")
    pd.testing.assert_frame_equal(first, again)
    assert first["synthetic"].tolist() == [False] * 400 + [True] * 280
    training = frame["T1"][:280]
    assert first["T1"][:400].to_numpy() == pytest.approx(
        (frame["T1"][:400] - training.mean()) / training.std(ddof=0)
    )


def test_one_condition_is_kept_as_segment_sorts_it(sift, load, write, tmp_path):
    load(machine(days=10))
    recipe = write(
        '[data]\nlast = "30d"\n[[steps]]\nname = "keep_condition"\nsensor = "Bearing"\ncondition = "stopped"',
        "r.toml",
    )
    sift("prepare", recipe, "--out", tmp_path / "out.csv")
    written = pd.read_csv(tmp_path / "out.csv")
    stops = [w for w in sift("segment", "Bearing", "--json").json["windows"] if w["condition"] == "C1"]
    assert len(written) == 10 * len(stops) > 0
    assert np.median(written["Power"]) == 0


def test_every_ready_recipe_runs_on_a_plant_with_dead_and_patchy_sensors(sift, load, tmp_path):
    frame = fleet(6).assign(T1=0.0)
    frame.loc[frame.index[10:], "T2"] = frame.loc[frame.index[500:503], "T3"] = np.nan
    load(frame)
    for name in ready_recipes():
        assert sift("prepare", name, "--out", tmp_path / "out.csv", "--json").json["rows"] == 1440


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        (
            '[[steps]]\nname = "zscore"',
            'Step 1, field `name`: There is no step "zscore". Did you mean z_score?',
        ),
        ('[[steps]]\nname = "__import__"', 'no step "__import__"'),
        (
            '[[steps]]\nname = "quality"\n[[steps]]\nname = "hampel"\nwindw = 3',
            'Step 2 (hampel): There is no field "windw"',
        ),
        (
            '[[steps]]\nname = "hampel"\nsigmas = -1',
            "Step 1 (hampel), field `sigmas`: Input should be greater than 0",
        ),
        ('[[steps]]\nname = "hampel"\nsigmas = nan', "field `sigmas`"),
        (
            '[[steps]]\nname = "hampel"\nwindow = "5s"',
            "field `window`: 5s is shorter than one row, which is 1 min",
        ),
        ('[[steps]]\nname = "rate"', "Step 1 (rate), field `limit`: It is missing"),
        ('[[steps]]\nname = "lasso"\ntarget = "T9"', 'field `target`: There is no column "T9"'),
        ('[[steps]]\nname = "pca"\ncomponents = 9', "Step 1 (pca): `components` is 9"),
        ('[[steps]]\nname = "upsample"\nstep = "1us"', "pass the limit"),
        ('[[steps]]\nname = "variance"\nleast = 1e9', "leaves no column"),
        ("[data]\ntrain_to = 2020-01-01", "has no rows"),
        ('[steps]\nname = "pca"', "Start each step with a line [[steps]]"),
        ("\n", "It is empty"),
        ("steps = " + "[" * 5000, "not TOML"),
    ],
    ids=lambda text: text[-25:],
)
def test_a_wrong_recipe_names_the_step_and_the_field_and_overwrites_nothing(
    sift, load, write, recipe, message
):
    load(fleet(3, 100))
    out = write("mine", "out.csv")
    assert message in sift("prepare", write(recipe, "r.toml"), "--out", out, code=2).err
    assert out.read_text() == "mine"


def test_the_steps_are_listed_with_stage_and_causality(sift):
    steps = {
        step["name"]: (step["stage"], step["causal"])
        for step in sift("prepare", "--list", "--json").json["steps"]
    }
    assert (steps["linear"], steps["pca"]) == (("fill", False), ("reduce", True))


def prepared(sift, write, tmp_path, *steps, data=""):
    text = f"[data]\n{data}\n" + "".join(f"[[steps]]\n{step}\n" for step in steps)
    sift("prepare", write(text, "r.toml"), "--out", tmp_path / "out.csv")
    return pd.read_csv(tmp_path / "out.csv")


def test_slow_sensors_and_states_are_neither_outliers_nor_stuck(sift, load, write, tmp_path):
    frame = fleet(3, 600).assign(Pump=np.arange(600) // 50 % 2.0)
    frame.loc[np.arange(600) % 10 > 0, "T1"] = frame.loc[frame.index[99:101], "Pump"] = np.nan
    load(frame)
    steps = (
        'name = "min_max"',
        'name = "hampel"\naction = "remove"\nsigmas = 6',
        'name = "stuck"\nwindow = 5',
    )
    assert prepared(sift, write, tmp_path, *steps)[["T1", "Pump"]].count().tolist() == [600, 598]
    steps = ('name = "linear"', 'name = "jitter"', 'name = "downsample"\nstep = "7min"')
    assert set(prepared(sift, write, tmp_path, *steps)["Pump"]) == {0, 1}


def test_no_training_row_holds_a_reading_from_outside_its_period(sift, load, write, tmp_path):
    load(pd.DataFrame({"A": np.arange(600.0)}, minutes(600)))
    data = "train_from = 2024-05-06T03:00:00\ntrain_to = 2024-05-06T05:30:00"
    table = prepared(sift, write, tmp_path, 'name = "downsample"\nstep = "1h"\nmode = "min"', data=data)
    assert table.query("training")["A"].tolist() == [181, 241]
    table = prepared(
        sift,
        write,
        tmp_path,
        data='step = "1h"\nfrom = 2024-05-06\nto = 2024-05-06T02:10:00\ntrain_to = 2024-05-06T01:10:00',
    )
    assert (table["A"].tolist(), table["training"].tolist()) == ([29.5, 89.5, 124.5], [True, False, False])
