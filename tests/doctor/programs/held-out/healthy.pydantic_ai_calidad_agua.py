"""Informe diario de cloro para el laboratorio de aguas."""

import asyncio

from pydantic_ai import Agent
from pydantic_ai.exceptions import AgentRunError
from pydantic_ai.usage import UsageLimits

CLORO = {"norte": 0.6, "sur": 0.2}
agente = Agent("anthropic:claude-sonnet-5-6", model_settings={"max_tokens": 4096})


@agente.tool_plain
def cloro_libre(deposito: str) -> str:
    """Cloro libre de un depósito, en mg/L."""
    return str(CLORO.get(deposito.lower(), "sin muestra"))


async def informe(pregunta: str) -> str:
    async with agente.iter(pregunta, usage_limits=UsageLimits(request_limit=6)) as curso:
        async for nodo in curso:
            if Agent.is_call_tools_node(nodo):
                motivo = nodo.model_response.finish_reason
                if motivo not in ("stop", "tool_call"):
                    return f"Informe interrumpido ({motivo})."
    return curso.result.output if curso.result else "Sin informe."


if __name__ == "__main__":
    try:
        print(asyncio.run(informe("¿Cumplen hoy los depósitos norte y sur?")))
    except AgentRunError as error:
        print(f"Sin informe: {error}")
