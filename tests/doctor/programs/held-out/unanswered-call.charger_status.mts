// Driver helpline for the charging network.
import Anthropic from "@anthropic-ai/sdk";

const bays = new Map([["riverside", "2 of 6 free"], ["airport", "offline"]]);
const tools: Anthropic.Tool[] = [{
  name: "site_status",
  description: "Availability at a charging site.",
  input_schema: { type: "object", properties: { site: { type: "string" } }, required: ["site"] },
}];

async function help(question: string): Promise<void> {
  const client = new Anthropic();
  const messages: Anthropic.MessageParam[] = [{ role: "user", content: question }];
  for (let round = 0; round < 6; round++) {
    const reply = await client.messages
      .stream({ model: "claude-sonnet-5-6", max_tokens: 2048, tools, messages })
      .on("text", (text) => process.stdout.write(text))
      .finalMessage();
    const call = reply.content.find((block) => block.type === "tool_use");
    if (reply.stop_reason !== "tool_use" || !call) return;
    const site = String((call.input as { site?: unknown }).site).toLowerCase();
    messages.push({ role: "assistant", content: reply.content });
    messages.push({
      role: "user",
      content: [{ type: "tool_result", tool_use_id: call.id, content: bays.get(site) ?? "n/a" }],
    });
  }
  console.log("Putting you through to an operator.");
}

await help("Should I charge at Riverside or the airport?");
