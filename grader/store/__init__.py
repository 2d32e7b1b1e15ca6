"""What is stored for a learner, beside and inside their notebooks. It all has a format number."""
