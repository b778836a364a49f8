"""What can be measured. Apart from the code that does it, so that `--help` loads no learner."""

from dataclasses import replace

from reqlens.links.learners.registry import LINK_LEARNERS, LinkLearnerEntry
from reqlens.tags.registry import TAG_LEARNERS, TagLearnerEntry

TFIDF = "tfidf"
"""The paper's retrieval baseline, which takes no answers."""


def for_links() -> dict[str, LinkLearnerEntry]:
    """`random` is the paper's baseline TSL: its classifier, taught by randomly chosen pairs."""
    return LINK_LEARNERS | {"random": replace(LINK_LEARNERS["paper"], random_share=1)}


def for_tags() -> dict[str, TagLearnerEntry]:
    return TAG_LEARNERS | {
        "popularity": TagLearnerEntry("reqlens.evaluation.tag_baselines:Popularity"),
        "svm": TagLearnerEntry("reqlens.evaluation.tag_baselines:Svm", most_refits=3),
    }
