"""The exact text of edits."""

from textwrap import dedent

import pytest
from ruamel.yaml import YAML

from hybrid_render.documents.parser import parse
from hybrid_render.documents.source import Source
from hybrid_render.documents.stream import split
from hybrid_render.editing import editor
from hybrid_render.editing.patch import Patch
from hybrid_render.editing.splicer import Splice
from hybrid_render.findings import Failure
from tests.support.rendering import as_kubectl_reads


def edit(text, path="a.b", value="new"):
    """A path that ends in [] appends the value."""
    patch = Patch()
    if path.endswith("[]"):
        patch.append(path[:-2].split("."), [value])
    else:
        patch.put([int(step) if step.isdigit() else step for step in path.split(".")], value)
    return editor.edit(parse(next(split(Source("test", text.encode())))), patch)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a:\n    x: 1  # why\nz: 2\n", "a:\n    x: 1  # why\n    b: new\nz: 2\n"),
        ("z:\n    x: 1\n", "z:\n    x: 1\na:\n    b: new\n"),
        ("a:\r\n  x: 1\r\n", "a:\r\n  x: 1\r\n  b: new\r\n"),
        ("a:\n  x: |+\n    text\n\n# end\n", "a:\n  x: |+\n    text\n\n  b: new\n# end\n"),
        ("a:\n  x: |\n    text", "a:\n  b: new\n  x: |\n    text"),
        ("a:  # later\n  \nz: 1\n", "a:  # later\n  b: new\n  \nz: 1\n"),
        ("a: {}  # later\n", "a:  # later\n  b: new\n"),
        ("a:\n  {}\nz: 1\n", "a:\n  b: new\nz: 1\n"),
        ("a: ~\n", "a:\n  b: new\n"),
        ("a: {x: 1, }\n", "a: {x: 1, b: new, }\n"),
        ("a: {x: !!str }\n", "a: {x: !!str , b: new }\n"),
        ("{a, z: 1}\n", "{a: {b: new}, z: 1}\n"),
        ("a: {x: 1}\na:\n  y: 2\n", "a: {x: 1}\na:\n  y: 2\n  b: new\n"),
        ('{"a": {"x": 1}}', '{"a": {"x": 1, "b": "new"}}'),
        ('{\n\t"z": 1\n}', '{\n\t"z": 1,\n\t"a": {\n\t\t"b": "new"\n\t}\n}'),
        ("z: &s {x: 0555}\na: *s\n", "z: &s {x: 0555}\na: {x: 0555, b: new}\n"),
        ("a: &s\n  x: 1\nz: *s\n", "a: &s\n  x: 1\n  b: new\nz: {x: 1}\n"),
        ("m: &n 1\nz: &s {m: *n}\nk: &n 2\na: *s\n", "m: &n 1\nz: &s {m: *n}\nk: &n 2\na: {m: 1, b: new}\n"),
        ("z: |\r\n  text", "a:\r\n  b: new\r\nz: |\r\n  text"),
        ("<<: {a: {x: 1}}\n", "<<: {a: {x: 1}}\na:\n  x: 1\n  b: new\n"),
        ("a: {}#c\n", "a: #c\n  b: new\n"),
        ("a:\n  {}#c\n", "a:\n#c\n  b: new\n"),
        ("n: &n {k: v}\nz: &s {m: *n}\na: *s\n", "n: &n {k: v}\nz: &s {m: *n}\na: {m: *n, b: new}\n"),
    ],
)
def test_setting_a_key(before, after):
    assert edit(before) == after


@pytest.mark.parametrize("end", ["", "  ", " # c", "#c", "#c:", "#c: d", "\r"])
@pytest.mark.parametrize("start", ["a: ", "a:\n  ", "a: # c\n  ", "? a\n: "])
@pytest.mark.parametrize(("empty", "path", "filled"), [("{}", "a.b", {"b": "new"}), ("[]", "a[]", ["new"])])
def test_an_empty_value_is_filled_whatever_shares_its_line(empty, path, filled, start, end):
    text = edit(f"apiVersion: v1\nkind: Secret\n{start}{empty}{end}\nmetadata: {{name: x}}\n", path)
    assert YAML(typ="safe", pure=True).load(text)["a"] == filled
    assert end.strip() in text


def test_a_list_follows_the_documents_dashes():
    before = dedent("""\
        spec:
          containers:
          - name: c
        """)
    assert edit(before, "spec.list[]", {"k": ["v"]}) == before + "  list:\n  - k:\n    - v\n"


def test_a_mapping_of_one_entry_in_a_flow_list_gains_braces():
    assert edit("a: [x: 1]\n", "a.0.b") == "a: [{x: 1, b: new}]\n"


def test_kubernetes_reads_every_added_string_as_that_string():
    strings = ["y", "N", "off", "true", "null", "~", "", "1e3", "08", "0o7", "1_0", "1.10", ".5", "12:30", "2024-01-01"]
    strings += ["<<", "=", "a: b", "#a", "*a", "a\nb: c", 'a"\\', "\x85\u2028\x1b", "😀", "-", "a,b"]
    text = edit("apiVersion: v1\nkind: Secret\nmetadata: {}\n", "data[]", {s: s for s in strings})
    assert as_kubectl_reads(text)[0]["data"] == [{string: string for string in strings}]


def test_a_copy_that_would_lose_a_key_is_refused():
    with pytest.raises(Failure, match="without changing its meaning"):
        edit('z: &s {y: 1, "y": 2}\na: *s\n')


def test_an_edit_that_would_bring_ignored_text_to_life_is_refused():
    with pytest.raises(Failure, match="without changing its meaning"):
        edit('{"a": {"b": }}\n{"z": 1}\n', value="1")


def test_an_edit_that_would_fall_into_ignored_text_is_refused():
    with pytest.raises(Failure, match="without changing its meaning"):
        edit('  z: "x \\\x85"y"\n  w: 1\n')


@pytest.mark.parametrize("damage", ["a: {b: other}", "a: {b: new"])
def test_an_edit_that_goes_wrong_is_refused(monkeypatch, damage):
    monkeypatch.setattr(editor, "plan_splices", lambda tree, patch: [Splice(0, 5, damage)])
    with pytest.raises(Failure) as failure:
        edit("a: {}\n")
    assert failure.value.findings[0].id == "edit-unsafe"
