// What scripts see. A call gets all that it needs as arguments, and answers in JSON with all that
// it changed. Everything else that a script can reach is frozen, so the engine remembers nothing.
// scripts.py declares $events before this file, and adds the code of each class after it.

let $now, $seed, $generator, $actions, $interfaces;

const $fits = {
  Double: (value) => typeof value === "number",
  Integer: Number.isSafeInteger,
  Boolean: (value) => typeof value === "boolean",
  String: (value) => typeof value === "string",
  Object: (value) => true,
};

function $mistyped(value, type, name) {
  const shown = typeof value === "string" ? JSON.stringify(value) : String(value);
  throw new TypeError(`${name} is of type ${type}, so it cannot be ${shown}`);
}

// JSON, with NaN and Infinity as Python reads them.
function $written(value, name, depth = 0) {
  const type = typeof value;
  if (type === "number" || type === "boolean" || value === null) return `${value}`;
  if (type === "string") return JSON.stringify(value);
  if (type === "undefined") return "null";
  if (depth > 100) throw new TypeError(`${name} contains itself, or is nested too deeply`);
  const part = (each) => $written(each, name, depth + 1);
  if (Array.isArray(value)) return `[${Array.from(value, part)}]`;
  const prototype = Object.getPrototypeOf(value);
  if (type !== "object" || !(prototype === Object.prototype || !prototype || $guards.has(prototype)))
    throw new TypeError(`${name} holds a ${value.constructor.name}, but only plain data can be kept`);
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  return `{${keys.map((key) => `${JSON.stringify(key)}:${part(value[key])}`)}}`;
}

// Python must read a Double as a float, even if it is whole. Writing a number is slow, and the
// same ones recur: the present time, and what was sent a moment ago.
const $doubles = new Map();
function $double(value, name) {
  if (typeof value !== "number") $mistyped(value, "Double", name);
  const text = value % 1 === 0 ? value.toFixed(1) : `${value}`;
  if ($doubles.size > 255) $doubles.clear();
  $doubles.set(value, text);
  return text;
}

function $variablesIn(kept) {
  const names = Object.keys(kept).filter((name) => kept[name] !== undefined);
  return `{${names.map((name) => `"${name}":${$written(kept[name], name)}`)}}`;
}

function $read(text) {
  try {
    return JSON.parse(text);
  } catch {
    return (0, eval)(`(${text})`); // It is JSON of our own, with NaN or Infinity in it.
  }
}

// A prototype that is reached only by a name that was not declared.
const $guards = new Set();
function $guard(owner) {
  const refuse = (key) => {
    throw new TypeError(`${owner} has no property ${String(key)}`);
  };
  const guard = new Proxy(Object.freeze({}), {
    get(target, key, object) {
      if (key === "time" && Object.hasOwn(object, "Time")) return object.Time;
      return typeof key === "symbol" || key in target || key === "toJSON" ? target[key] : refuse(key);
    },
    set(target, key, value, object) {
      if (key !== "time" || !Object.hasOwn(object, "Time")) refuse(key);
      object.Time = value;
      return true;
    },
  });
  $guards.add(guard);
  return guard;
}

// An item's properties. One object serves a whole class, as each call fills it in afresh.
function $record(owner, names) {
  const record = Object.fromEntries(names.map((name) => [name, null]));
  return Object.seal(Object.setPrototypeOf(record, $guard(owner)));
}

function $declare(name, Type, write) {
  $guards.add(Object.freeze(Object.setPrototypeOf(Type.prototype, $guard(`Event class ${name}`))));
  $events[name] = { Type: Object.freeze(Type), write };
}

function Event(name) {
  const kind = $events[name];
  if (kind === undefined) throw new TypeError(`There is no EventClass ${name}`);
  return new kind.Type();
}

function $act(verb, target, event, wanted) {
  const kind = $events[event?.EventClass];
  if (kind === undefined) throw new TypeError(`${String(event)} is not an event: use new Event(name)`);
  if (wanted !== undefined && event.EventClass !== wanted)
    throw new TypeError(`${target} takes events of class ${wanted}, not ${event.EventClass}`);
  const fields = kind.write(event);
  // A time that differs from the present only by rounding is the present.
  if ((verb === "post" || verb === "schedule") && !(event.Time >= $now * (1 - 1e-13)))
    throw new RangeError(`The event's Time is ${event.Time}, but it is ${$now} already`);
  $actions += `,["${verb}",${$interfaces.quoted[target]},${fields}]`;
}

function $classAt(kind, name) {
  const found = $interfaces[kind][name];
  if (found === undefined) throw new TypeError(`There is no ${kind} ${name} here`);
  return found;
}

const Simulation = {
  get CurrentTime() {
    return $now;
  },
  SendEvent(name, event) {
    $act("send", name, event, $classAt("EventDispatcher", name));
  },
  PostEvent(name, event) {
    $act("post", name, event, $classAt("EventDispatcher", name));
  },
  ScheduleEvent(name, event) {
    $act("schedule", name, event, $classAt("EventSink", name));
  },
  BroadcastEvent(event, down = true) {
    if (typeof down !== "boolean") $mistyped(down, "Boolean", "The direction");
    $act("broadcast", down ? "down" : "up", event);
  },
};
const { SendEvent, PostEvent, ScheduleEvent, BroadcastEvent } = Simulation;

const console = {
  log(...values) {
    const words = values.map((each) => (typeof each === "object" ? JSON.stringify(each) : String(each)));
    $actions += `,["log","",${JSON.stringify(words.join(" "))}]`;
  },
};

// Doty-Humphrey's SFC32, seeded for each call from the run's generator.
function $draw() {
  const [a, b, c, count] = $generator;
  const result = (a + b + count) | 0;
  $generator = [b ^ (b >>> 9), (c + (c << 3)) | 0, (((c << 21) | (c >>> 11)) + result) | 0, count + 1];
  return result >>> 0;
}

Math.random = () => {
  if ($generator === null) {
    $generator = [0, ($seed * 2 ** 53) | 0, ($seed * 2 ** 21) | 0, 1];
    for (let round = 0; round < 12; round++) $draw();
  }
  return (($draw() >>> 5) * 2 ** 26 + ($draw() >>> 6)) / 2 ** 53;
};

// These read the clock, or depend on what happens between calls.
const unrepeatable = "Date performance Promise queueMicrotask WeakRef FinalizationRegistry Atomics";
for (const name of unrepeatable.split(" ")) delete globalThis[name];

const $frozen = new Set();
function $freeze(value) {
  if (Object(value) !== value || $frozen.has(value)) return;
  $frozen.add(Object.freeze(value));
  $freeze(Object.getPrototypeOf(value));
  for (const key of Reflect.ownKeys(value))
    Object.values(Object.getOwnPropertyDescriptor(value, key)).forEach($freeze);
}

$freeze([
  [globalThis, Simulation, Event, console, function* () {}, async () => {}],
  [[], "", new Map(), new Set()].map((each) => each[Symbol.iterator]()),
]);
