import shutil

import pytest

from vouchgraph.core.errors import CheckerError
from vouchgraph.tools.repo.workspace import workspace
from vouchgraph.tools.typecheck.check import all_errors, new_errors
from vouchgraph.tools.typecheck.tsc import read_errors

OPTIONS = '"strict": true, "lib": ["es5"], "skipLibCheck": true, "module": "preserve"'
PRICE = "export function price(count: number): number { return count }\n"


@pytest.mark.usefixtures("tsc")
def test_callers_break_behind_references_and_beside_broken_syntax(project):
    shop = project(
        {
            "tsconfig.json": '{"files": [], "references": [{"path": "./app"}]}',
            "app/tsconfig.json": f'{{"compilerOptions": {{{OPTIONS}, "noEmit": true}}}}',
            "app/price.ts": PRICE,
            "app/my cart.ts": 'import { price } from "./price"\nconst old: number = ""\nprice(2)\n',
            "app/draft.ts": "const = (\n",
        }
    )
    changes = {
        "app/price.ts": b"export function price(count: string) {}\n",
        "app/tsconfig.json": b'{"files": []}',
    }
    [error] = new_errors(shop, changes)
    assert (error.path, error.line, error.code) == ("app/my cart.ts", 3, "TS2345")
    assert (error.snippet, error.expected, error.actual) == ("price(2)", "string", "number")


@pytest.mark.usefixtures("tsc")
def test_broken_settings_are_neither_clean_nor_type_errors(project):
    settings = f'{{"compilerOptions": {{{OPTIONS}, "strcit": true}}}}'
    with pytest.raises(CheckerError, match="strcit"):
        all_errors(project({"tsconfig.json": settings, "a.ts": PRICE}))


def test_a_missing_tsc_is_named_and_not_downloaded(project, monkeypatch, tmp_path):
    shop = project({"a.ts": PRICE})
    (tmp_path / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(CheckerError, match="npm install"):
        all_errors(shop)


def test_the_projects_own_tsc_comes_first_and_its_crash_is_no_pass(project):
    script = "#!/usr/bin/env node\nthrow new Error('our own')\n"
    with pytest.raises(CheckerError, match="our own"):
        all_errors(project({"a.ts": PRICE, "node_modules/typescript/bin/tsc": script}))


def test_output_is_read_with_its_details():
    first, second = read_errors(
        "a (1).ts(3,7): error TS2322: Type '{ k: \"it's\"; }' is not assignable to type 'Row'.\n"
        "  Type 'string' is not assignable to type 'number'.\n"
        "b.ts(1,1): error TS2741: Property 'id' is missing in type '{}' but required in type 'Row'.\n"
    )
    assert (first.path, first.line, first.expected, first.actual) == ("a (1).ts", 3, "Row", '{ k: "it\'s"; }')
    assert (second.code, second.expected, second.actual) == ("TS2741", "Row", "{}")


@pytest.mark.usefixtures("tsc")
def test_a_monorepo_is_checked_against_the_changed_package_and_generated_code(project):
    files = {
        ".gitignore": "generated/\n",
        "tsconfig.json": f'{{"compilerOptions": {{{OPTIONS}}}}}',
        "lib/index.ts": PRICE,
        "generated/api.ts": "export const count = 2\n",
        "app.ts": 'import { price } from "@shop/lib"\nimport { count } from "./generated/api"\nprice(count)\n',
        "node_modules/@shop/other/index.ts": "",
    }
    shop = project(files)
    (shop.root / "node_modules/@shop/lib").symlink_to("../../lib")
    [error] = all_errors(shop, {"lib/index.ts": b"export function price(count: string) {}\n"})
    assert (error.path, error.code) == ("app.ts", "TS2345")


@pytest.mark.usefixtures("tsc")
@pytest.mark.parametrize("flaw", ['import { Unit } from "./unit"', "const = ("])
def test_a_flaw_in_one_file_invents_no_error_in_its_importers(project, flaw):
    files = {
        "tsconfig.json": f'{{"compilerOptions": {{{OPTIONS}, "verbatimModuleSyntax": true}}}}',
        "unit.ts": "export interface Unit {}\n",
        "a.ts": f"export interface P {{}}\nexport const xs = [1]\n{flaw}\n",
        "b.ts": 'import { xs, type P } from "./a"\nexport const p: P = {}\nxs.map(x => x)\n',
    }
    assert {error.path for error in all_errors(project(files))} == {"a.ts"}


@pytest.mark.usefixtures("tsc")
def test_each_language_is_checked_and_ignored_python_is_read(project):
    files = {
        "web/tsconfig.json": f'{{"compilerOptions": {{{OPTIONS}}}}}',
        "web/a.ts": "export const a: string = 1\n",
        ".gitignore": "gen/\n",
        "gen/api.py": "def f(x: int) -> None: ...\n",
        "app.py": "from gen.api import f\nf('x')\n",
    }
    assert {error.code for error in all_errors(project(files))} == {"TS2322", "arg-type"}


def test_a_monorepos_tests_run_the_candidates_package(project):
    shop = project({"lib/index.js": "old", "node_modules/@shop/other/index.js": "other"})
    (shop.root / "node_modules/@shop/lib").symlink_to("../../lib")
    for changes, seen in [({"lib/index.js": b"new"}, "newother"), ({}, "oldother")]:
        with workspace(shop, changes) as space:
            ran = space.run(["sh", "-c", "cat node_modules/@shop/*/index.js"], 30)
        assert ran.stdout == seen
