"""A resolved pack to the text of its files. Nothing here writes to the disk."""

from __future__ import annotations

from pathlib import Path

from notewright._engine.provenance import MANIFEST, records_of_specs
from notewright.model import CATALOG_FILE
from notewright.plugin import Plugins
from notewright_generator.render import catalog, conformance, helpers, models, reference, skill
from notewright_generator.render.text import NOTICE, json_text
from notewright_generator.spec.packs import PackSpec, load_packs
from notewright_generator.spec.shape import language_schema


def generate(spec_folder: Path, package: str) -> dict[str, str]:
    """Every generated file, by its path under the output folder. Raises `spec` for a bad spec."""
    plugins = Plugins()
    files = {"spec.schema.json": json_text({"$comment": NOTICE, **language_schema()})}
    # Before the specs are loaded, so that one saved in between makes the packs stale.
    records = records_of_specs(spec_folder)
    for pack in load_packs(spec_folder, plugins):
        own = _pack_files(pack, package, plugins)
        lines = [f"# {NOTICE}", *sorted(own), *records.get(pack.name, ())]
        own[MANIFEST] = "".join(f"{line}\n" for line in lines)
        files |= {f"{package}/{pack.name}/{path}": text for path, text in own.items()}
    return files


def _pack_files(pack: PackSpec, package: str, plugins: Plugins) -> dict[str, str]:
    return {
        "__init__.py": helpers.render_package(pack),
        "_helpers.py": helpers.render_helpers(pack),
        **({"_models.py": models.render_models(pack)} if pack.surfaces else {}),
        "py.typed": "",
        CATALOG_FILE: catalog.render_catalog(pack),
        **catalog.render_schemas(pack),
        "reference.md": reference.render_reference(pack, package),
        "SKILL.md": skill.render_skill(pack),
        "test_conformance.py": conformance.render_tests(pack, plugins),
    }
