"""Imports a generated .enex and .mbox with --defer, and reports the peak memory of each."""

import argparse
import base64
import random
import tempfile
from pathlib import Path

from tests.benchmarks.support import BRAIN, environment, report, timed
from tests.readers import exports

_WORDS = [f"word{number}" for number in range(5_000)]


def parts(kind, attachment_bytes):
    """Each has 150 words, and an attachment."""
    chance = random.Random(0)
    data = base64.encodebytes(chance.randbytes(attachment_bytes)).decode()
    for number in range(10**9):
        text = " ".join(chance.choices(_WORDS, k=150))
        if kind == "enex":
            resource = f"<resource><data>{data}</data></resource>"
            yield exports.evernote(f"Note {number}", f"<div>{text}</div>", resource)
        else:
            attached = f"Content-Disposition: attachment; filename=a.bin\n\n{data}"
            body = f"--b\n\n{text}\n--b\n{attached}--b--"
            header = "Content-Type: multipart/mixed; boundary=b"
            yield exports.mbox(exports.message(number, body, header))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1_000)
    parser.add_argument("--attachment-bytes", type=int, default=30_000)
    args = parser.parse_args()
    for kind, opening, closing in (("enex", "<en-export>", "</en-export>"), ("mbox", "", "")):
        with tempfile.TemporaryDirectory() as folder:
            with (path := Path(folder, f"all.{kind}")).open("w") as file:
                size, count = file.write(opening), 0
                for part in parts(kind, args.attachment_bytes):
                    size, count = size + file.write(part), count + 1
                    if size >= args.megabytes * 1_000_000:
                        break
                file.write(closing)
            env = environment(Path(folder, "brain.db"), daemon=0)
            seconds, megabytes = timed([BRAIN, "add", "--defer", path], env)
            report(format=kind, notes=count, seconds=seconds, megabytes=megabytes)


if __name__ == "__main__":
    main()
