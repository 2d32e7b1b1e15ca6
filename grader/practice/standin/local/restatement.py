"""What the model took a message to ask, read from the labels that prompts.toml teaches it."""

import re

# The model doesn't always keep to those labels.
_REFUSAL = re.compile(
    r"(?:(?:Do|Wait|Note): )?(?:don't|do not|never|no|keep|leave|hold off|avoid|skip)\b", re.I
)
_REMARK = re.compile(r"Chat(?!.*\b(?:(?:would like|wants?|needs?) to|(?:how|, any)\b(?!.*you)))")
_QUESTION = re.compile(
    r"Explain|Discuss|Joke|Share|Tell me|Chat(?!.* to )|(?!Look up)[^:]*: whether"
)
_LOOKING = re.compile(r"(?:Do: )?(?:look up|check(?! in| out)|compare|find|list|read|show)\b", re.I)
_DECLINES = re.compile(r"sorry, but I can")
_LABEL = re.compile(r"^(?:Do|Chat): |(?<=\w):(?= )")


class Restatement:
    def __init__(self, items: list[str], message: str) -> None:
        if any(map(_DECLINES.search, items)):  # It has answered, instead of restating.
            items = [f"Do: {message}"]
        self.refusals = [item for item in items if _REFUSAL.match(item)]
        self.asked = [i for i in items if i not in self.refusals and not _REMARK.match(i)]
        """Requests, and questions that may need no tool."""
        requests = [item for item in self.asked if not _QUESTION.match(item)]
        self.requests = [_LABEL.sub("", item, count=1) for item in requests]
        self.only_looks = all(map(_LOOKING.match, requests))
        self.words = " ".join(item.partition(":")[2] or item for item in self.asked)

    @property
    def sentence(self) -> str:
        """Told to look something up, it takes a tool that searches over one that fits."""
        return ", and also ".join(each.replace("Look up", "Tell me") for each in self.requests)
