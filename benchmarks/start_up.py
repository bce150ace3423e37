"""`--help` and `status` beside importing Scrapy: python -m benchmarks.start_up WORKSPACE"""

import sys
from pathlib import Path

from benchmarks.processes import cost, parakh

ROUNDS = 7


def main(workspace: Path) -> None:
    commands = {
        "import scrapy": [sys.executable, "-c", "import scrapy"],
        "--help": parakh(workspace, "--help"),
        "status": parakh(workspace, "status"),
    }
    rounds = [{name: cost(command) for name, command in commands.items()} for _ in range(ROUNDS)]
    for name in commands:
        print(f"{name:16}{min(costs[name] for costs in rounds)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
