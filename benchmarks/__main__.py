"""Prints the table of measured ratios, and exits 1 if a target is missed."""

import argparse
import sys
from itertools import chain
from pathlib import Path

from benchmarks import growth, requests, runs, scale, serving


def main() -> int:
    parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
    parser.add_argument("--kind-image", help="also measure the rows that need kind, on this image")
    image = parser.parse_args().kind_image
    rows = chain(
        runs.the_suites_on_kind(image, Path("report")) if image else (),
        runs.requests_on_kind(image) if image else (),
        requests.against_the_client_alone(),
        requests.a_list_by_label(),
        scale.a_large_deployment(),
        growth.at_ten_times_the_size(),
        serving.idle_watches(),
        scale.a_quiet_hour(),
        requests.over_a_long_life(),
        runs.an_unrelated_project(),
        runs.a_projects_own_tests(),
    )
    print("| Work | Target | Measured | Met |\n|---|---|---|---|")
    all_met = True
    for row in rows:
        print(row, flush=True)
        all_met &= row.met
    if not image:
        print("\nThe three rows that need kind were not measured: pass --kind-image.")
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
