"""Imports run one way."""

import ast

from tests.support import ROOT

PACKAGE = ROOT / "eurobench_dagster"
# Each may import only those before it.
LAYERS = [
    "errors", "files", "progress", "threads", "store", "config", "transform", "sources", "quality", "release",
    "harness", "analysis", "pipeline", "training", "orchestration", "definitions", "build", "cli", "__main__",
]  # fmt: skip


def imports():
    """(layer, file, imported module) for every import, those inside functions included."""
    for path in PACKAGE.rglob("*.py"):
        layer = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((layer, path.name, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield from ((layer, path.name, f"{node.module}.{alias.name}") for alias in node.names)


def test_no_layer_imports_a_later_one():
    ours = [
        (layer, file, module.split(".")[1])
        for layer, file, module in imports()
        if module.startswith(f"{PACKAGE.name}.")
    ]
    assert len(ours) > 100
    assert [
        found for found in ours if found[2] != "__version__" and LAYERS.index(found[2]) > LAYERS.index(found[0])
    ] == []


def test_only_orchestration_imports_dagster():
    assert {layer for layer, _, module in imports() if module.split(".")[0] == "dagster"} == {"orchestration"}


def test_transforms_do_no_io():
    io = {"os", "io", "pathlib", "shutil", "socket", "huggingface_hub"}
    assert [found for found in imports() if found[0] == "transform" and found[2].split(".")[0] in io] == []
