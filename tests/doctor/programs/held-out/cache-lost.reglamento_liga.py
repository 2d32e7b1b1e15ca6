"""Resuelve dudas de los delegados sobre sanciones de la liga local."""

from typing import Any

import anthropic

REGLAMENTO = " ".join(
    f"Artículo {n}: en el grupo {n}, acumular {3 + n % 3} amonestaciones supone "
    f"{1 + n % 2} jornadas de suspensión y una multa de {10 + n} euros para el club."
    for n in range(1, 111)
)
SISTEMA: Any = [{"type": "text", "text": REGLAMENTO, "cache_control": {"type": "ephemeral"}}]
DATOS = {"tarjetas": {"7": "4 amarillas"}, "ficha": {"7": "grupo 12, licencia en vigor"}}
ESQUEMA = {"type": "object", "properties": {"dorsal": {"type": "string"}}}


def resolver(duda: str) -> str:
    cliente = anthropic.Anthropic()
    consultas: list[Any] = [
        {
            "name": nombre,
            "description": f"Consulta {nombre} de un jugador.",
            "input_schema": ESQUEMA,
        }
        for nombre in DATOS
    ]
    hilo: list[Any] = [{"role": "user", "content": duda}]
    usadas: set[str] = set()
    for _ in range(4):
        pendientes = [c for c in consultas if c["name"] not in usadas] or consultas
        r = cliente.messages.create(
            model="claude-opus-4-8",
            max_tokens=1024,
            system=SISTEMA,
            tools=pendientes,
            messages=hilo,
        )
        if r.stop_reason != "tool_use":
            return "".join(b.text for b in r.content if b.type == "text") or "Sin dictamen."
        salidas = []
        for b in r.content:
            if b.type == "tool_use":
                usadas.add(b.name)
                dato = DATOS.get(b.name, {}).get(str(b.input.get("dorsal")), "no consta")
                salidas.append({"type": "tool_result", "tool_use_id": b.id, "content": dato})
        hilo += [r.to_param(), {"role": "user", "content": salidas}]
    return "Se eleva al comité."


if __name__ == "__main__":
    print(resolver("¿Puede jugar el domingo nuestro dorsal 7?"))
