// Answers members' questions about pitch hire.
import Anthropic from "@anthropic-ai/sdk";

const free = new Map([["saturday", "09:00, 15:00"], ["sunday", "11:00"]]);
const tools: Anthropic.Tool[] = [{
  name: "free_slots",
  description: "Free slots on the main pitch for a weekday.",
  input_schema: { type: "object", properties: { day: { type: "string" } }, required: ["day"] },
}];

function slots(input: unknown): string {
  return free.get(String((input as { day?: unknown })?.day).toLowerCase()) ?? "fully booked";
}

const client = new Anthropic();
const messages: Anthropic.MessageParam[] = [
  { role: "user", content: "Can the under-12s have the pitch this weekend?" },
];

async function converse(choice: Anthropic.ToolChoice, left: number): Promise<string> {
  if (left === 0) return "Please ring the clubhouse.";
  const reply = await client.messages.create({
    model: "claude-haiku-5-5", max_tokens: 1024, tools, tool_choice: choice, messages,
  });
  if (reply.stop_reason !== "tool_use") {
    return reply.content.map((b) => (b.type === "text" ? b.text : "")).join("");
  }
  const results = reply.content.filter((b) => b.type === "tool_use").map((b) => ({
    type: "tool_result" as const, tool_use_id: b.id, content: slots(b.input),
  }));
  messages.push({ role: "assistant", content: reply.content }, { role: "user", content: results });
  return converse(choice, left - 1);
}

console.log(await converse({ type: "any" }, 12));
