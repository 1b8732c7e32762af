"""What English speech is doing: questions, suggestions, broken-off sentences and topic changes."""

from agent_daw.flight.detect.acts import LABELS, label_transcript, labels, score_transcript, scores
from agent_daw.flight.detect.segments import forget, topics

__all__ = ["LABELS", "forget", "label_transcript", "labels", "score_transcript", "scores", "topics"]
