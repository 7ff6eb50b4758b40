"""Times whole runs of hybrid-render beside yq and kustomize, and checks the output that it times.

Usage: python benchmarks/render.py [--charts FOLDER] [--policy FILE] [--runs N] [--against REVISION]
"""

import argparse
import itertools
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from charts import generate
from harness import POLICY, ROOT, Bench, Job, as_item, install

TOOLS = ROOT / ".tools" / "main" / "bin"

KINDS = ("Deployment", "StatefulSet", "DaemonSet", "Job")
IS_WORKLOAD = " or ".join(f'.kind == "{kind}"' for kind in KINDS)
SELECTOR = '.spec.template.spec.nodeSelector["kubernetes.io/os"]'
YQ = [str(TOOLS / "yq"), f'(select({IS_WORKLOAD}) | {SELECTOR}) = "linux"']
KUSTOMIZATION = f"""\
resources: [input.yaml]
patches:
  - target: {{kind: "{"|".join(KINDS)}"}}
    patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {{name: any}}
      spec: {{template: {{spec: {{nodeSelector: {{kubernetes.io/os: linux}}}}}}}}
"""


def verify(before: bytes, after: bytes) -> None:
    """Every object is still there, and every workload selects an OS."""

    def objects(stream: bytes) -> list[Any]:
        each = "(select(.items) | .items[]), select(.kind and .items == null)"
        fields = f"({each}) | [.kind, .metadata.name, ({IS_WORKLOAD}), .spec.template.spec.nodeSelector // {{}}]"
        done = subprocess.run([TOOLS / "yq", "-ojson", "-I0", fields], input=stream, capture_output=True, check=True)
        return list(filter(None, map(json.loads, done.stdout.splitlines())))

    placed = objects(after)
    if sorted(each[:2] for each in placed) != sorted(each[:2] for each in objects(before)):
        sys.exit("objects were lost")
    for kind, name, is_workload, selector in placed:
        if is_workload and not any(key.endswith("kubernetes.io/os") for key in selector):
            sys.exit(f"{kind} {name} selects no OS")


def documents_of(stream: str, kinds: str = r"\S+") -> list[str]:
    return [text for text in re.split(r"(?m)^---.*\n", stream) if re.search(f"(?m)^kind: ({kinds})$", text)]


def as_list(stream: Path, api_version: str, kind: str) -> str:
    items = "".join(map(as_item, documents_of(stream.read_text())))
    return f"apiVersion: {api_version}\nkind: {kind}\nitems:\n{items}"


def as_json_list(stream: Path) -> str:
    """As kubectl prints it."""
    lines = subprocess.run([TOOLS / "yq", "-ojson", "-I0", stream], capture_output=True, check=True).stdout.splitlines()
    return json.dumps({"apiVersion": "v1", "items": list(map(json.loads, lines)), "kind": "List"}, indent=4)


def on_one_core(job: Job) -> Job:
    return job._replace(command=["taskset", "--cpu-list", "0", *job.command])


def workloads(stream: str, count: int) -> str:
    """Each repeat has its own names and image tags, so that nothing is gained by remembering an earlier one."""
    documents = documents_of(stream, "|".join(KINDS))
    repeated = []
    for number, text in zip(range(count), itertools.cycle(documents), strict=False):
        suffix = rf"\g<0>-{number // len(documents)}"
        text = re.sub(r'(?m)^  name: "?[-\w.]+', suffix, text, count=1)
        repeated.append("---\n" + re.sub(r'(?m)\bimage: "?[-\w./]+:[-\w.]+', suffix, text))
    return "".join(repeated)


def with_more_rules(policy: Path, count: int) -> str:
    """Rules that match nothing, so that each image is tried against them all. Half have wildcards."""
    forms = ("example.org/team{0}/app", "example.org/team{0}/*", "example.org/app{0}:1.0", "**/tool{0}")
    rules = [{"match": forms[n % 4].format(n), "platforms": ["linux/amd64", "linux/arm64"]} for n in range(count)]
    lines = "".join(f"    - {json.dumps(rule)}\n" for rule in rules)
    head = f"apiVersion: hybrid-render/v1\nkind: PlacementPolicy\nspec:\n  extends: {json.dumps(str(policy))}\n"
    return f"{head}  images:\n{lines}"


def inputs(bench: Bench, charts: Sequence[Path]) -> tuple[Path, Path, Path, Path]:
    """A small chart, a large one, all of them, and their workloads repeated to 1,000."""
    by_size = sorted(charts, key=lambda chart: chart.stat().st_size)
    named = {chart.stem: chart for chart in charts}
    small, large = named.get("prometheus", by_size[len(by_size) // 2]), named.get("argo-cd", by_size[-1])
    everything = "".join(f"---\n{chart.read_text()}" for chart in charts)
    return small, large, bench.file("all.yaml", everything), bench.file("1000.yaml", workloads(everything, 1000))


def against_revision(bench: Bench, charts: Sequence[Path], revision: str) -> Iterator[str]:
    earlier = install(bench.folder / "earlier", f"git+{ROOT.as_uri()}@{revision}")
    yield f"| Input | Time | Times {revision}'s | On one core | Peak memory | Times {revision}'s |\n{'|---' * 6}|"
    for path in inputs(bench, charts):
        ours = bench.ours(path)
        jobs = ours, ours._replace(command=[earlier, *ours.command[1:]])
        now, then, now_alone, then_alone = bench.medians(*jobs, *map(on_one_core, jobs), verify=verify)
        peak, peak_then = map(bench.peak_megabytes, jobs)
        yield (
            f"| {path.name} | {now:.3f} s | {now / then:.2f} | {now_alone / then_alone:.2f} "
            f"| {peak:.0f} MB | {peak / peak_then:.2f} |"
        )


def report(bench: Bench, charts: Sequence[Path]) -> Iterator[str]:
    small, large, whole, thousand = inputs(bench, charts)
    bench.file("overlay/input.yaml", small.read_text())
    kustomize = [str(TOOLS / "kustomize"), "build", str(bench.file("overlay/kustomization.yaml", KUSTOMIZATION).parent)]

    yield "| Input | hybrid-render | Peer | Times as fast | On one core | Peak memory |\n|---|---|---|---|---|---|"
    for label, path, peer in (
        (small.name, small, kustomize),
        (large.name, large, YQ),
        (f"all {len(charts)} files", whole, YQ),
        ("1,000 workloads", thousand, YQ),
    ):
        jobs = bench.ours(path), Job(peer, path)
        ours, theirs, ours_alone, theirs_alone = bench.medians(*jobs, *map(on_one_core, jobs), verify=verify)
        yield (
            f"| {label}, {path.stat().st_size / 1e6:.2f} MB | {ours:.3f} s | {Path(peer[0]).name} {theirs:.3f} s "
            f"| {theirs / ours:.2f} | {theirs_alone / ours_alone:.2f} | {bench.peak_megabytes(jobs[0]):.0f} MB |"
        )

    yield "\n| Input | Time | Against the stream | Peak memory | Against the stream |\n|---|---|---|---|---|"
    for label, path, text in (
        ("All files as one ResourceList", whole, as_list(whole, "config.kubernetes.io/v1", "ResourceList")),
        ("1,000 workloads as one List", thousand, as_list(thousand, "v1", "List")),
        ("1,000 workloads as one JSON List", thousand, as_json_list(thousand)),
    ):
        jobs = bench.ours(path), bench.ours(bench.file("list", text))
        (stream, listed), (least, peak) = bench.medians(*jobs, verify=verify), map(bench.peak_megabytes, jobs)
        yield (
            f"| {label}, {len(text) / 1e6:.1f} MB | {listed:.3f} s | {listed / stream:.2f} "
            f"| {peak:.0f} MB | {peak / least:.2f} |"
        )

    tenfold = bench.ours(bench.file("10000.yaml", workloads(whole.read_text(), 10_000)))
    many_rules = bench.ours(thousand, bench.file("rules.yaml", with_more_rules(bench.policy, 1000)))
    base, longer, ruled = bench.medians(bench.ours(thousand), tenfold, many_rules, verify=verify)
    size = tenfold.input.stat().st_size / 1e6
    peak = bench.peak_megabytes(tenfold)
    yield f"\n10,000 workloads, {size:.0f} MB: {longer / base:.1f} times as long as 1,000, peak memory {peak:.0f} MB."
    yield f"1,000 more image rules: {ruled / base - 1:+.0%}."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--charts", type=Path, help="a folder of rendered charts; by default, generated ones")
    parser.add_argument("--policy", type=Path, default=POLICY)
    parser.add_argument("--runs", type=int, default=9)
    parser.add_argument("--against", metavar="REVISION", help="compare with this commit, in place of yq and kustomize")
    options = parser.parse_args()
    if not (TOOLS / "yq").exists():
        sys.exit("yq and kustomize are missing: run scripts/fetch-tools")
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.charts or Path(temporary)
        if not options.charts:
            generate(folder)
        charts = sorted(folder.glob("*.yaml"))
        if not charts:
            sys.exit(f"{folder} has no .yaml file")
        bench = Bench(Path(temporary), options.policy.resolve(), options.runs)
        for line in against_revision(bench, charts, options.against) if options.against else report(bench, charts):
            print(line, flush=True)


if __name__ == "__main__":
    main()
