"""What can be measured. Apart from the code that does it, so that `--help` loads no learner."""

from typing import get_args

from reqlens.config import LinkLearnerName, TagLearnerName

FOR_LINKS: tuple[str, ...] = (*get_args(LinkLearnerName), "random", "tfidf")
"""`random` is the paper's baseline TSL: its classifier, taught by randomly chosen pairs."""
USING_CHANCE = ("paper", "random")
FOR_TAGS: tuple[str, ...] = (*get_args(TagLearnerName), "popularity", "svm")
