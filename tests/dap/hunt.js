// Hunts the planted bug of the market model with Microsoft's client: node hunt.js PYTHON LAUNCH
const assert = require("assert");
const { readFileSync } = require("fs");
const { DebugClient } = require("@vscode/debugadapter-testsupport");

const [python, launch] = [process.argv[2], JSON.parse(process.argv[3])];
const lines = readFileSync(launch.model, "utf8").split("\n");
const lineOf = (text) => lines.findIndex((line) => line.includes(text)) + 1;
const thread = { threadId: 1 };
// This client can pass its adapter only one argument.
const client = new DebugClient(python, "-cfrom nldebug.cli import app; app(['dap'])", "nldebug");
client.defaultTimeout = 120000;

async function moved(request, reason, text) {
  const stopped = client.assertStoppedLocation(reason, { path: launch.model, line: lineOf(text) });
  await client.send(request, thread);
  return (await stopped).body.stackFrames[0].id;
}

async function value(expression, frameId, context = "watch") {
  return (await client.evaluateRequest({ expression, frameId, context })).body.result;
}

async function hunt() {
  const source = { path: launch.model };
  await client.start();
  await client.hitBreakpoint(launch, { ...source, line: lineOf("let seller") });
  assert.match((await client.threadsRequest()).body.threads[0].name, /market.nlogo, seed 1/);

  const breakpoints = [
    { line: lineOf("set fees fees"), condition: "coins < 0" },
    { line: lineOf("set last-price"), condition: "coins < 0", logMessage: "owes {0 - coins}" },
  ];
  await client.setBreakpointsRequest({ source, breakpoints });
  assert.equal(await value("coins", await moved("continue", "breakpoint", "set fees fees")), "-1");
  const frameId = await moved("stepBack", "step", "set coins coins - price");
  assert.equal(await value("coins = price", frameId, "hover"), "true");

  const [locals] = (await client.scopesRequest({ frameId })).body.scopes;
  const names = (await client.variablesRequest(locals)).body.variables.map((each) => each.name);
  assert.deepEqual(names, ["seller", "price", "(asked by)"]);
  const logged = client.assertOutput("stdout", "owes 1\n");
  await moved("next", "breakpoint", "set fees fees");
  await Promise.all([moved("next", "step", "set last-price"), logged]);
  await moved("reverseContinue", "breakpoint", "set fees fees");

  await client.setBreakpointsRequest({ source, breakpoints: [] });
  await value("do ask traders [ set coins -100 ]", frameId, "repl");
  await moved("continue", "exception", "set size");
  assert.match((await client.exceptionInfoRequest(thread)).body.description, /imaginary/);
  console.log("found");
}

hunt()
  .catch((error) => console.error(error))
  .finally(() => client.stop());
