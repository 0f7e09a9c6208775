"""Starts a Polygon grader, which imports the submission as `solution` whatever its file's name."""

import importlib.machinery
import importlib.util
import runpy
import sys
from collections.abc import Sequence
from pathlib import Path

GRADER_FILES = ["main.py"]
HERE = Path(__file__).parent


class SolutionFinder:
    @staticmethod
    def find_spec(
        name: str, path: "Sequence[str] | None" = None, target: object = None
    ) -> "importlib.machinery.ModuleSpec | None":
        if name != "solution":
            return None
        others = [file for file in sorted(HERE.glob("*.py")) if file.name not in [*GRADER_FILES, "__main__.py"]]
        return importlib.util.spec_from_file_location(name, others[0]) if others else None


sys.meta_path.append(SolutionFinder())
runpy.run_path(str(HERE / "main.py"), run_name="__main__")
