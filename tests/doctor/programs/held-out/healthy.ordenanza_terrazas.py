"""Atiende consultas sobre la ordenanza de terrazas."""

from datetime import datetime
from typing import Any

import anthropic

ORDENANZA = "\n".join(
    f"Zona {n}: hasta {4 + n % 9} mesas por local, cierre a las {21 + n % 3} horas y "
    f"tasa anual de {60 + n} euros por metro cuadrado de vía pública ocupada."
    for n in range(1, 101)
)
ZONAS = {"mayor": "zona 3", "del puerto": "zona 41"}
CALLEJERO: Any = {
    "name": "zona",
    "description": "Zona a la que pertenece una calle.",
    "input_schema": {"type": "object", "properties": {"calle": {"type": "string"}}},
}


def contestar(cliente: anthropic.Anthropic, consulta: str) -> str:
    sistema: Any = [
        {"type": "text", "text": ORDENANZA, "cache_control": {"type": "ephemeral"}},
        {"type": "text", "text": f"Registro de entrada: {datetime.now().isoformat()}"},
    ]
    hilo: list[Any] = [{"role": "user", "content": consulta}]
    for _ in range(4):
        r = cliente.messages.create(
            model="claude-sonnet-5-6",
            max_tokens=2048,
            system=sistema,
            tools=[CALLEJERO],
            messages=hilo,
        )
        if r.stop_reason != "tool_use":
            return "".join(b.text for b in r.content if b.type == "text") or "Sin respuesta."
        hilo += [
            r.to_param(),
            {
                "role": "user",
                "content": [
                    {
                        "type": "tool_result",
                        "tool_use_id": b.id,
                        "content": ZONAS.get(
                            str(b.input.get("calle")).lower(), "calle no encontrada"
                        ),
                    }
                    for b in r.content
                    if b.type == "tool_use"
                ],
            },
        ]
    return "Derivada a urbanismo."


if __name__ == "__main__":
    api = anthropic.Anthropic()
    for texto in ("¿Cuántas mesas caben en Mayor?", "¿A qué hora se cierra en Del Puerto?"):
        print(contestar(api, texto))
