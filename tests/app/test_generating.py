import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score

from sensorsift.analytics.findings.results import Finding, Verdict
from sensorsift.app.workflows.generating import TableFile
from sensorsift.app.workflows.reviewing import review
from sensorsift.plant.time import MINUTE
from tests.plants import minutes
from tests.samples import growing_fault, square, surface

SMALL = "a,b,k\n1.5,2,x\n2.5,7,x\n4.5,3,y\n3.5,9,y\n"


@pytest.fixture
def generate(sift, tmp_path):
    def generate(*arguments, count=40, method="smote", code=0):
        out = tmp_path / "new.csv"
        result = sift(
            "generate", *arguments, "--count", count, "--out", out, "--method", method, "--json", code=code
        )
        return result.err if code else (pd.read_csv(out, dtype={"k": str}), result.json)

    return generate


def test_the_target_follows_the_function_and_no_store_is_made(generate, write, tmp_path):
    new, report = generate(write(square(150).to_csv(index=False)), "--target", "y", method="ttd")
    assert list(new) == ["x1", "x2", "y", "synthetic"]
    assert new["synthetic"].tolist() == [True] * 40
    assert r2_score(surface(new["x1"], new["x2"]), new["y"]) > 0.9
    assert (report["rows"], report["classifier"]) == (40, None)
    assert not (tmp_path / "plant.db").exists()


def test_new_rows_keep_the_manners_of_an_untidy_table(generate, write):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"id": range(100, 130), "k": ["01"] * 27 + ["02"] * 2 + ["03"], "rated": 7.5})
    table = table.assign(
        gas=rng.lognormal(0, 2, 30).round(2), starts=rng.poisson(40, 30), tap=[0, 5, 10] * 10
    )
    table.loc[3, "gas"], table["site"] = None, np.where(table["k"] == "01", "North", "South")
    new, report = generate(write(table.to_csv(index=False)), "--label", "k", method="mtd")
    assert new.groupby(["k", "site"]).size().to_dict() == {("01", "North"): 20, ("02", "South"): 20}
    assert new["id"].tolist() == list(range(130, 170))
    assert new["gas"].between(table["gas"].min(), table["gas"].max()).all()
    assert (new["starts"].dtype, set(new["rated"]), set(new["tap"])) == (int, {7.5}, {0, 5, 10})
    assert "Left out, as a class needs two rows: 03." in report["notes"]


def test_synthetic_rows_are_not_learned_from(generate, write):
    new, _ = generate(write("a,synthetic\n1.5,false\n2.5,\n4.5,false\n3.5,false\n90.5,true\n80.5,true\n"))
    assert new["a"].max() <= 4.5


def test_a_spreadsheets_spelling_reads_the_same(write):
    spelled = "Oil samples;;\r\n\r\n" + SMALL.replace(",", ";").replace(".", ",").replace("\n", "\r\n;;\r\n")
    spelled = spelled.replace("a;b;k", "a;b;k\r\nppm;°C;")
    expected = {"a": [1.5, 2.5, 4.5, 3.5], "b": [2, 7, 3, 9], "k": list("xxyy")}
    assert TableFile(write(spelled)).read().to_dict("list") == expected


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (SMALL, ["--label", "class"], 'no column "class". Choose from: a, b, k'),
        (SMALL, ["--target", "k"], '"k" holds text'),
        (SMALL, ["--seed", "-1"], 'The seed is "-1"'),
        (SMALL, ["--episodes"], "In place of the table"),
        (SMALL.replace("7", "lots"), [], 'line 3: in "b", "lots" is not a usable number'),
        (SMALL.replace("b", "a"), [], '"a" stands twice'),
        (SMALL[6:], [], "no header"),
        (SMALL[:22], [], "Give at least 4"),
        ("a,b\n" + "1,2\n" * 5, [], "No column holds numbers that vary"),
        pytest.param("a,b\n" + "1,2\n" * 21_000, [], "passes the limit", id="too long"),
    ],
)
def test_bad_input_is_named(generate, write, content, options, message):
    assert message in generate(write(content), *options, code=2)


def test_without_the_extra_gpnn_names_it_and_the_others_work(write, tmp_path):
    program = "import sys; sys.modules['jax'] = None; from sensorsift.app.cli import main; main()"
    command = [
        sys.executable,
        "-c",
        program,
        "generate",
        write(SMALL),
        "--count=5",
        "--out",
        tmp_path / "new.csv",
    ]
    refused = subprocess.run(command, capture_output=True, text=True)
    assert (refused.returncode, 'pip install ".[deep]"' in refused.stderr) == (2, True)
    assert subprocess.run([*command, "--method=smote"], capture_output=True).returncode == 0


def test_episodes_follow_the_confirmed_findings_and_stay_out_of_the_store(generate, load, sift, workspace):
    values = np.vstack([growing_fault(seed=seed) for seed in range(3)])
    load(frame := pd.DataFrame(values, minutes(300), ["Pad", "Oil"]))
    assert "No finding is confirmed" in generate("--episodes", code=2)
    for place, verdicts in enumerate((["process"], ["process"], ["process", "no fault"])):
        start = frame.index[100 * place].value // 1000
        found = Finding(("Pad",), Verdict.PROCESS, "drift", start + 25 * MINUTE, None, 3, "It rose.")
        for verdict in verdicts:
            review(workspace.snapshot(), found, start + 100 * MINUTE, verdict, "", "Ana")
    assert [own["number"] for own in sift("generate", "--list", "--json").json["findings"]] == [1, 2]
    assert "no confirmed finding 3" in generate("--finding", 3, code=2)
    before = sift("export").out
    new, report = generate("--episodes", "--channel", "Oil", count=3)
    assert list(new) == ["episode", "kind", "stage", "seconds", "Pad", "Oil", "synthetic"]
    assert new.groupby("episode")["seconds"].agg(["size", "max"]).to_numpy().tolist() == [[100, 5940]] * 3
    ends = new.groupby("stage")["Oil"].mean()
    assert (ends[1], ends[5]) == pytest.approx((20.3, 48), abs=2.5)
    assert new.groupby("episode")[["Pad", "Oil"]].diff().corr().iloc[0, 1] > 0.85
    assert report["curve_r2"] > 0.98
    assert sift("export").out == before
