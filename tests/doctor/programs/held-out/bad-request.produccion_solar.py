"""Resumen anual de producción de una planta fotovoltaica."""

from typing import Any

import anthropic

MWH = {"2025": 1840, "2026": 1912}
PRODUCCION: Any = {
    "name": "produccion",
    "description": "Energía generada en un año, en MWh.",
    "input_schema": {
        "type": "object",
        "properties": {"año": {"type": "integer"}},
        "required": ["año"],
    },
}


def resumir(peticion: str) -> str:
    cliente = anthropic.Anthropic()
    mensajes: list[Any] = [{"role": "user", "content": peticion}]
    for _ in range(5):
        r = cliente.messages.create(
            model="claude-haiku-5-5", max_tokens=1024, tools=[PRODUCCION], messages=mensajes
        )
        if r.stop_reason != "tool_use":
            return "".join(b.text for b in r.content if b.type == "text") or "Sin resumen."
        mensajes += [
            r.to_param(),
            {
                "role": "user",
                "content": [
                    {
                        "type": "tool_result",
                        "tool_use_id": b.id,
                        "content": str(MWH.get(str(b.input.get("año")), "sin datos")),
                    }
                    for b in r.content
                    if b.type == "tool_use"
                ],
            },
        ]
    return "Sin resumen."


if __name__ == "__main__":
    try:
        print(resumir("Compara 2025 con 2026."))
    except anthropic.APIStatusError as error:
        print(f"Servicio no disponible ({error.status_code}).")
