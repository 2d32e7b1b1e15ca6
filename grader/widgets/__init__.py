"""What a learner clicks. Each widget has an HTML and a plain-text form too. No grading rules."""
