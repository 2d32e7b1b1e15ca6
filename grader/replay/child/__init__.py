"""The child process that runs saved work under limits, confined where the system allows."""
