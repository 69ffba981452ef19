"""The docs, the example, the types and the package's description."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import aktis
import pytest
from support import EXAMPLES, ROOT, needs, python

# A stand-in for chroma.geometry.Solid: a cube, one of whose faces detects.
SOLID = """
from collections import namedtuple
from types import SimpleNamespace
from support import cube

glass, water, cathode = map(namedtuple("Named", "name"), ["glass", "water", "cathode"])
mesh = SimpleNamespace(**dict(zip(["vertices", "triangles"], cube(100))))
solid = SimpleNamespace(
    mesh=mesh, material1=[glass] * 12, material2=[water] * 12, surface=[cathode] * 2 + [None] * 10
)
detector = aktis.Detector({
    "materials": {"water": {"refractive_index": 1}, "glass": {"refractive_index": 1}},
    "surfaces": {"cathode": {"detect": 1}},
    "parts": {"pmt": items_of(solid)},
    "geometry": {"world": "water", "items": [{"part": "pmt"}]},
})
run = detector.run(aktis.Photons([0, 0, 0], np.vstack([np.eye(3), -np.eye(3)]), 400))
assert np.allclose(run.hits.position, [[-50, 0, 0]]) and run.summary["fates"]["escaped"] == 5
assert np.allclose(chroma_rotation(np.pi / 2, (0, 0, 1)) @ (1, 0, 0), (0, -1, 0))
"""


def run_page(page, folder, more=""):
    snippets = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    assert snippets
    (folder / "examples").symlink_to(EXAMPLES)
    done = python("\n".join([*snippets, more]), folder)
    assert done.returncode == 0 and not done.stderr, done.stderr


@needs("KOKKOS_KERNELS")
@needs("NLOPT")
@needs("PNG")
def test_the_manuals_snippets_run(tmp_path):
    pytest.importorskip("uproot")
    run_page("reference/python.md", tmp_path)
    assert {file.name for file in tmp_path.iterdir()} == {"examples", "event.png", "hits.root"}


def test_the_snippets_for_chromas_users_run(tmp_path):
    run_page("how-to/from-chroma.md", tmp_path, SOLID)


def test_the_manual_has_every_public_name():
    manual = (ROOT / "docs/reference/python.md").read_text()
    assert [name for name in aktis.__all__ if not re.search(rf"`[\w.]*\b{name}\b", manual)] == []


def test_the_example_gives_the_programs_digest(program, tmp_path):
    words = [sys.executable, "-W", "error", EXAMPLES / "python/scan.py"]
    text = subprocess.check_output(words, cwd=tmp_path, text=True)
    assert program("run", EXAMPLES / "water_tank/config.json")["digest"] in text


def test_the_version_is_the_projects():
    assert f"project(Aktis VERSION {aktis.__version__} " in (ROOT / "CMakeLists.txt").read_text()


def parameters_in_stub(nodes):
    """By name: a function's parameters, or the same for the members of a class."""
    return {
        node.name: parameters_in_stub(node.body)
        if isinstance(node, ast.ClassDef)
        else [argument.arg for argument in node.args.args if argument.arg != "self"]
        for node in nodes
        if isinstance(node, ast.ClassDef | ast.FunctionDef)
    }


def parameters_in_module(owner):
    """Likewise. mypy's stubtest cannot look into nanobind's functions."""
    return {
        name: parameters_in_module(member)
        if isinstance(member, type)
        else re.findall(r"(\w+): ", member.__nb_signature__[0][0])
        for name, member in vars(owner).items()
        if isinstance(member, type) or hasattr(member, "__nb_signature__")
    }


def test_the_stub_matches_the_module():
    stub = ast.parse(Path(aktis.__file__).with_name("_core.pyi").read_text())
    assert parameters_in_stub(stub.body) == parameters_in_module(aktis._core)


def test_a_type_checker_sees_the_package(tmp_path):
    pytest.importorskip("mypy")
    (tmp_path / "wrong.py").write_text('import aktis\naktis.Detector("a").run().hits.tme\n')
    words = [sys.executable, "-m", "mypy", "--strict", EXAMPLES / "python/scan.py", "wrong.py"]
    done = subprocess.run(words, capture_output=True, check=False, cwd=tmp_path, text=True)
    assert '"Hits" has no attribute "tme"' in done.stdout and "Found 1 error" in done.stdout


def test_a_failed_build_names_every_library():
    script = "source tools/common.sh && libraries -DAKTIS_BUILD_TESTS=OFF"
    lines = subprocess.check_output(["bash", "-c", script], cwd=ROOT, text=True).splitlines()
    words = (ROOT / "pyproject.toml").read_text().split()
    assert len(lines) > 5
    assert [line for line in lines if line.split()[0] not in words] == []
