"""Convierte el relato de un asegurado en un parte de siniestro."""

import json
import os
import sys

import anthropic
from anthropic.types import ToolParam

MODELO = os.environ.get("MODELO_PARTES", "claude-haiku-5-5")
PARTE: ToolParam = {
    "name": "parte",
    "description": "Datos del siniestro.",
    "input_schema": {
        "type": "object",
        "properties": {"matricula": {"type": "string"}, "heridos": {"type": "boolean"}},
        "required": ["matricula", "heridos"],
    },
}


def extraer(relato: str) -> list[dict[str, object]]:
    respuesta = anthropic.Anthropic().messages.create(
        model=MODELO,
        max_tokens=1024,
        tools=[PARTE],
        tool_choice={"type": "tool", "name": "parte"},
        messages=[{"role": "user", "content": relato}],
    )
    if respuesta.stop_reason != "tool_use":
        return []
    return [b.input for b in respuesta.content if b.type == "tool_use"]


if __name__ == "__main__":
    try:
        partes = extraer("Me dieron por detrás, sin heridos. Mi coche es el 4821 KLM.")
    except anthropic.APIError as error:
        sys.exit(f"No se pudo tramitar: {error}")
    print(json.dumps(partes, ensure_ascii=False) if partes else "Pasa a revisión manual.")
