"""What the site labs' commands share: their arguments, and running sites side by side."""
import argparse
import json
import os
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import Callable, Iterator, Optional, TypeVar

from isolation import inside, isolated
from site_trial import Result

Site = TypeVar("Site")


def path(name: str) -> Path:
    return Path(name).resolve()


def parser_for(description: Optional[str], site_help: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", type=path, help="clusterstat")
    parser.add_argument("sites", type=path, nargs="*", metavar="SITE", help=site_help)
    parser.add_argument("-j", "--jobs", type=int, default=12, metavar="N", help="sites side by side; they mostly wait (12)")
    parser.add_argument("-v", "--verbose", action="store_true", help="a line for every request")
    return parser


def check_arguments(parser: argparse.ArgumentParser, args: argparse.Namespace) -> None:
    if not args.sites:
        parser.error("name at least one site")
    if args.jobs < 1:
        parser.error("--jobs is at least 1")
    if not args.program.is_file() or not os.access(args.program, os.X_OK):
        parser.error(f"{args.program} is not a program")


def grade_sites(args: argparse.Namespace, results_of: Callable[[Path], list[Result]]) -> dict[str, "Counter[str]"]:
    """Prints the misses, in the order of the sites. Returns the count of each grade, by Result.host."""
    grades: dict[str, "Counter[str]"] = {"": Counter()}
    with ThreadPoolExecutor(args.jobs) as pool:
        for site, results in zip(args.sites, pool.map(results_of, args.sites)):
            for result in results:
                grades.setdefault(result.host, Counter())[result.grade] += 1
                if args.verbose or result.grade != "right":
                    print(*filter(None, (result.grade, result.host, site.stem, result.text)), sep="\t", flush=True)
    return grades


def played_inside(args: argparse.Namespace, site: Path) -> list[Result]:
    done = subprocess.run(isolated(args.program, site, args.record or ""), capture_output=True, text=True)
    results = [Result(**json.loads(line)) for line in done.stdout.splitlines()]
    return results + ([Result("broken", done.stderr.strip())] if done.returncode else [])


def judge_with_advice(description: Optional[str], variable: str, read_site: Callable[[Path], Site],
                      play: Callable[[Path, Site, Optional[Path]], Iterator[Result]]) -> None:
    """The whole command, for a lab whose scheduler is installed where `variable` says. `play` gets the program,
    a site, and any directory for its record. Its results with the host "advice" are those of following advice."""
    if inside():
        program, site, record = sys.argv[1:]
        for result in play(Path(program), read_site(Path(site)), Path(record, Path(site).stem) if record else None):
            print(json.dumps(asdict(result)), flush=True)
        return
    parser = parser_for(description, "a file of tests/sites")
    parser.add_argument("--record", type=path, metavar="DIR", help="keep captures of each site, with what the scheduler did")
    args = parser.parse_intermixed_args()
    check_arguments(parser, args)
    for each in args.sites:
        read_site(each)  # for its errors, before anything starts
    if not os.environ.get(variable):
        print(f"{parser.prog}: skipped, since {variable} names no installation", file=sys.stderr)
        return
    if os.geteuid():
        sys.exit(f"{parser.prog} starts a scheduler in private namespaces, which needs root")
    grades = grade_sites(args, lambda each: played_inside(args, each))
    verdicts, advice = grades[""], grades.get("advice", Counter())
    print(json.dumps({"sites": len(args.sites), **{grade: verdicts[grade] for grade in ("right", "wrong", "unknown", "broken")},
                      "advice": {"started": advice["right"], "failed": advice["wrong"]}}))
    judged = sum(verdicts.values())
    if not judged or verdicts["broken"] or advice["wrong"] or 100 * verdicts["right"] < 95 * judged or 100 * verdicts["wrong"] > 2 * judged:
        sys.exit(1)
