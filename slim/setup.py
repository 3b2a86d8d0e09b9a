"""`pip install ./slim`: the files of the full install, without the packages that only training and harvesting need."""

import re
from pathlib import Path
from runpy import run_path

import tomllib
from setuptools import find_namespace_packages, setup

root = Path(__file__).resolve().parents[1]
full = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))
project, layout = full["project"], full["tool"]["setuptools"]
installs = run_path(str(root / "dsg/installs.py"))
needed = [each for each in project["dependencies"] if re.split(r"[^\w.-]", each)[0] not in installs["FULL_ONLY"]]

setup(
    # With the same name and another version, either install replaces the other.
    name=project["name"],
    version=project["version"] + installs["SLIM_SUFFIX"],
    description=project["description"],
    license_expression=project["license"],
    python_requires=project["requires-python"],
    install_requires=needed,
    extras_require={name: project["optional-dependencies"][name] for name in installs["SLIM_EXTRAS"]},
    entry_points={"console_scripts": [f"{name} = {target}" for name, target in project["scripts"].items()]},
    package_dir={"": ".."},
    packages=find_namespace_packages(root, **layout["packages"]["find"]),
    package_data={"": layout["package-data"]["*"]},
    py_modules=layout["py-modules"],
    cmdclass={"build_py": run_path(str(root / "setup.py"))["BuildWithHook"]},
    # Or else this install's metadata would be written over the full one's.
    options={"egg_info": {"egg_base": "."}},
)
