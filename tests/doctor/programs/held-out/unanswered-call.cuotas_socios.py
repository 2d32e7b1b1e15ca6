"""Consulta de cuotas del club de remo."""

from typing import Any

import anthropic

DEUDAS = {"ane": 0, "iker": 45, "maite": 90}
CONSULTA: Any = {
    "name": "deuda",
    "description": "Euros que debe un socio.",
    "input_schema": {
        "type": "object",
        "properties": {"socio": {"type": "string"}},
        "required": ["socio"],
    },
}


class Tesoreria:
    def __init__(self) -> None:
        self.api = anthropic.Anthropic()
        self.charla: list[Any] = []

    def preguntar(self, texto: str) -> str:
        self.charla.append({"role": "user", "content": texto})
        for _ in range(6):
            r = self.api.messages.create(
                model="claude-sonnet-5-6", max_tokens=2048, tools=[CONSULTA], messages=self.charla
            )
            if r.stop_reason != "tool_use":
                return "".join(b.text for b in r.content if b.type == "text") or "Sin respuesta."
            pedidos = {b.name: b for b in r.content if b.type == "tool_use"}
            self.charla.append(r.to_param())
            self.charla.append(
                {
                    "role": "user",
                    "content": [
                        {
                            "type": "tool_result",
                            "tool_use_id": p.id,
                            "content": str(
                                DEUDAS.get(str(p.input.get("socio")).lower(), "no es socio")
                            ),
                        }
                        for p in pedidos.values()
                    ],
                }
            )
        return "Demasiadas consultas."


if __name__ == "__main__":
    print(Tesoreria().preguntar("¿Cuánto deben Iker y Maite?"))
