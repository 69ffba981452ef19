"""Holds the schema, the reader, the reference page and the examples to one another.

Usage: test_schema.py READ_CONFIGS [unittest arguments]
"""

import copy
import json
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jsonschema


def bundled(folder: Path) -> Any:
    """The schema's files as one. Each reference must lead to the file that it names."""
    texts = {file.name: file.read_text() for file in folder.glob("*.schema.json")}
    for name, text in texts.items():
        for file, key in re.findall(r'"([a-z.]*)#/\$defs/(\w+)', text):
            assert key in json.loads(texts[file or name])["$defs"], (name, file, key)
    parts = {name: json.loads(re.sub(r'"[a-z.]+#/', '"#/', text)) for name, text in texts.items()}
    definitions = [entry for part in parts.values() for entry in part.get("$defs", {}).items()]
    assert len(definitions) == len(dict(definitions)), "a name is defined twice"
    return parts["config.schema.json"] | {"$defs": dict(definitions)}


ROOT = Path(__file__).resolve().parents[4]
SAMPLE_FOLDER = ROOT / "tests/data/configs_format1"
SCHEMA = bundled(ROOT / "schema")
VALIDATOR = jsonschema.Draft202012Validator(SCHEMA)
PAGES = sorted(
    ROOT.glob("docs/reference/*.md"), key=lambda page: (page.name != "config.md", page.name)
)
REFERENCE = "".join(page.read_text() for page in PAGES)
SAMPLES = [json.loads(file.read_text()) for file in sorted(SAMPLE_FOLDER.glob("*.json"))]
DELETE = object()
WRONG_VALUES = [DELETE, None, True, "zzz", -1, 0, 0.5, 1e30, [], {}]
# The reader's messages about faults that a schema can see too.
STRUCTURAL = re.compile(
    r"expected .*, found|unknown key|the key .* is missing|needs one of|must be at (least|most)"
    r"|must be positive, but|must not be negative, but"
)

Keys = tuple[Any, ...]


def load(text: str) -> Any:
    return json.loads(re.sub(r"(^|\s)//.*", "", text))


def read(configs: list[Any]) -> list[str]:
    """The reader's line for each config, read beside the sample's files."""
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(SAMPLE_FOLDER, scratch, dirs_exist_ok=True)
        names = [f"{i}.json" for i in range(len(configs))]
        for name, config in zip(names, configs):
            Path(scratch, name).write_text(json.dumps(config))
        run = subprocess.run(
            [READER, *names], check=False, cwd=scratch, capture_output=True, text=True
        )
    lines = run.stdout.splitlines()
    assert run.returncode in (0, 2) and len(lines) == len(configs), run.stderr
    return lines


def accepted(line: str) -> bool:
    """A build without Geant4 refuses what needs it only after it has checked every key."""
    return line.startswith("ok ") or "AKTIS_ENABLE_GEANT4" in line


def walk(value: Any, keys: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    yield keys, value
    if isinstance(value, (dict, list)):
        for key, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from walk(member, (*keys, key))


def changed(sample: Any, keys: Keys, value: Any) -> Any:
    """The sample with one value replaced, and for speed without its other items and sources."""
    config = copy.deepcopy(sample)
    for owner, path in (config["geometry"], ("geometry", "items")), (config, ("sources",)):
        if keys[: len(path)] == path and len(keys) > len(path):
            owner[path[-1]] = [owner[path[-1]][keys[len(path)]]]
            keys = (*path, 0, *keys[len(path) + 1 :])
        elif path[-1] in owner:
            owner[path[-1]] = []
    parent = config
    for key in keys[:-1]:
        parent = parent[key]
    if value is DELETE:
        del parent[keys[-1]]
    else:
        parent[keys[-1]] = value
    return config


def section(config: Any, name: str) -> Any:
    """For speed, only what the schema needs to judge one key of the root."""
    if name == "geometry":
        return {key: config[key] for key in config if key == name}
    return {key: config[key] for key in config if key == name} | {"geometry": {"world": "water"}}


def known_words(line: str, kind: str) -> set[str]:
    match = re.search(rf'unknown (?:{kind}) "zzz".*\(known: (.*)\)$', line)
    return set(match[1].split(", ")) if match else set()


def values_in_samples() -> list[tuple[Any, Keys, Any]]:
    return [(sample, keys, value) for sample in SAMPLES for keys, value in walk(sample)]


def schema_keys() -> set[str]:
    return {key for keys, value in walk(SCHEMA) if keys[-1:] == ("properties",) for key in value}


def schema_enums() -> list[set[str]]:
    return [set(value) for keys, value in walk(SCHEMA) if keys[-1:] == ("enum",)]


class Schema(unittest.TestCase):
    def assert_both_accept(self, configs: list[Any]) -> None:
        for config, line in zip(configs, read(configs)):
            VALIDATOR.validate(config)
            self.assertTrue(accepted(line), line)
            if line.startswith("ok "):
                VALIDATOR.validate(json.loads(line[3:]))

    def test_is_a_schema_that_accepts_the_samples(self) -> None:
        VALIDATOR.check_schema(SCHEMA)
        self.assert_both_accept(SAMPLES)

    def test_has_the_keys_of_the_reader_and_the_samples_use_them_all(self) -> None:
        objects = [entry for entry in values_in_samples() if isinstance(entry[2], dict)]
        configs = [changed(sample, (*keys, "zzz"), 0) for sample, keys, _ in objects]
        offered: set[str] = set()
        used: set[str] = set()
        for (_, keys, value), config, line in zip(objects, configs, read(configs)):
            self.assertFalse(VALIDATOR.is_valid(config) or accepted(line), keys)
            known = known_words(line, "key")
            offered |= known
            used |= known & set(value)
        self.assertEqual(offered, schema_keys())
        self.assertEqual(offered, used)

    def test_has_the_choices_of_the_reader(self) -> None:
        strings = [entry for entry in values_in_samples() if isinstance(entry[2], str)]
        lines = read([changed(sample, keys, "zzz") for sample, keys, _ in strings])
        lists = [
            known_words(line, "(?!material|surface|part|volume|logical)[a-z -]+") for line in lines
        ]
        for words in filter(None, lists):
            self.assertIn(words, schema_enums())
        self.assertEqual(set().union(*lists), set().union(*schema_enums()))

    def test_judges_wrong_and_missing_values_as_the_reader_does(self) -> None:
        cases = [
            (keys, wrong, changed(sample, keys, wrong))
            for sample, keys, _ in values_in_samples()
            for wrong in WRONG_VALUES
            if keys
        ]
        disagreements = []
        for (keys, wrong, config), line in zip(cases, read([case[2] for case in cases])):
            valid = VALIDATOR.is_valid(section(config, keys[0]))
            if STRUCTURAL.search(line) if valid else accepted(line):
                disagreements.append(f"{keys} = {wrong}: schema {valid}, reader {line[:150]}")
        self.assertFalse(disagreements, "\n".join(disagreements))

    def test_accepts_the_examples(self) -> None:
        examples = sorted(ROOT.glob("examples/*/config.json"))
        self.assertGreaterEqual(len(examples), 3)
        for example in examples:
            VALIDATOR.validate(load(example.read_text()))

    def test_the_reference_names_every_key_and_choice(self) -> None:
        words = schema_keys().union(*schema_enums())
        self.assertEqual([word for word in words if f"`{word}`" not in REFERENCE], [])

    def test_the_snippets_of_the_reference_are_read(self) -> None:
        """The first is a whole config, and each later one adds to or replaces its sections."""
        first, *others = re.findall(r"```jsonc\n(.*?)```", REFERENCE, re.DOTALL)
        configs = [load(first)]
        for snippet in others:
            config = load(first)
            for key, value in load("{" + snippet + "}").items():
                config[key] = config.get(key, {}) | value if isinstance(value, dict) else value
            configs.append(config)
        self.assertGreater(len(configs), 5)
        self.assert_both_accept(configs)


if __name__ == "__main__":
    READER = str(Path(sys.argv.pop(1)).resolve())
    unittest.main()
