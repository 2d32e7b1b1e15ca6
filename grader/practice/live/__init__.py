"""Live mode: the real API, behind a spend cap. Nothing here loads until a client asks for it."""
