"""Train the detectors: `python -m training FOLDER`, where FOLDER holds the training meetings."""

import argparse
from pathlib import Path

from threadpoolctl import threadpool_limits

from agent_daw.flight import detect
from training import acts, topics
from training.corpus import read_meetings

MODELS = {"acts": acts.train, "topics": topics.train}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds manifest.json and the meetings")
    parser.add_argument("--only", choices=MODELS, help="train one model")
    parser.add_argument("--out", type=Path, default=Path(detect.__file__).parent)
    args = parser.parse_args()
    if not (args.folder / "manifest.json").is_file():
        parser.error(f"{args.folder} holds no manifest.json")
    args.out.mkdir(parents=True, exist_ok=True)
    meetings = read_meetings(args.folder)
    with threadpool_limits(1):
        for name in [args.only] if args.only else MODELS:
            (args.out / f"{name}.bin").write_bytes(MODELS[name](meetings).to_bytes())


if __name__ == "__main__":
    main()
