"""Indica en qué armario se guarda cada reactivo recibido."""

import asyncio

from anthropic import AsyncAnthropic
from anthropic.types import ToolParam

ENTRADAS = ["Acetona, 2,5 L", "Ácido nítrico al 65 %, 1 L"]
UBICAR: ToolParam = {
    "name": "ubicar",
    "description": "Propone el armario de un reactivo.",
    "input_schema": {
        "type": "object",
        "properties": {"armario": {"type": "string", "enum": ["inflamables", "acidos", "bases"]}},
        "required": ["armario"],
    },
}


async def clasificar(cliente: AsyncAnthropic, entrada: str) -> str:
    respuesta = await cliente.messages.create(
        model="claude-sonnet-5-6",
        max_tokens=2048,
        tools=[UBICAR],
        system="Usa siempre ubicar.",
        messages=[{"role": "user", "content": entrada}],
    )
    if respuesta.stop_reason != "tool_use":
        return f"{entrada}: pendiente"
    (propuesta,) = [b for b in respuesta.content if b.type == "tool_use"]
    return f"{entrada}: {propuesta.input.get('armario', 'pendiente')}"


async def main() -> None:
    async with AsyncAnthropic() as cliente:
        for entrada in ENTRADAS:
            print(await clasificar(cliente, entrada))


if __name__ == "__main__":
    asyncio.run(main())
