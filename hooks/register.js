// Applies Python's routing decisions to each request. It holds no policy: whatever has to be
// decided is asked of mod_bridge.py, and a route is passed back to it as it came.

const RETRY_GAP_MS = 250 // a response opens with a burst of chunks; retry markers come alone
const RETRIES_BEFORE_ASKING = 3
const MAX_RETRIES = 4
const PATIENCE_MS = 5000
const MAX_CALLS = 60

const launched = Date.now() / 1000
const turns = new Map() // running turns by agent id; the main thread's is under undefined
let bridge
let client // what lasts as long as this process
let talk = {} // what lasts as long as the conversation
let tickets = 0

async function ask($, event, data) {
  try {
    bridge ??= await $.fs.read(`${$.plugin.root}/bridge.json`).then(
      (text) => JSON.parse(text).argv,
      () => ['sh', `${$.plugin.root}/hooks/run.sh`, 'mod_bridge.py'],
    )
    const [session_id, cwd] = await Promise.all([$.session.id(), $.session.cwd()])
    const facts = talk.session === session_id ? { ...talk.facts, answered: talk.answered } : {}
    const stdin = JSON.stringify({ event, session_id, cwd, mod: facts, ...data })
    const answer = JSON.parse((await $.process.run(bridge, { stdin, timeoutMs: 15000 })).stdout)
    for (const line of answer.say ?? []) $.ui.log(line)
    return answer
  } catch {
    return {} // the turn runs as it would have without us
  }
}

function hello($) {
  client ??= $.session.version().then(async ({ version }) => ({ version, ...(await ask($, 'hello', { version })) }))
  return client
}

// Tells the hooks, through the environment, what only a mod can know.
async function publish($, prompt) {
  const [session, { state, ...known }, earlier] = await Promise.all([
    $.session.id(),
    hello($),
    $.env.get('MODEL_SWITCHER_MOD'),
  ])
  if (talk.session !== session) talk = { session, queued: [] }
  const other = JSON.parse(earlier || '{}')
  // A second copy, installed another way, leaves the conversation to the first.
  if (!state || (other.session === session && other.root !== $.plugin.root)) return
  const [model, usage, settings] = await Promise.all([$.session.model(), $.session.usage(), $.settings.read()])
  talk.facts = {
    ...known,
    ...prompt,
    session,
    model,
    root: $.plugin.root,
    launched,
    ticket: `${launched}-${++tickets}`,
    settings_model: settings.model,
    settings_effort: settings.effortLevel,
    effort: talk.effort,
    answered: talk.answered,
    context_tokens: usage.context.tokens,
    cache: usage.promptCache,
  }
  await $.env.set('MODEL_SWITCHER_MOD', JSON.stringify(talk.facts))
}

// For prompts that the hook left no plan for: they were queued, or Haiku is to be asked.
async function decide($, prompts, running) {
  const plan = await ask($, 'prompts', { prompts, running })
  if (!plan.question) return plan
  const verdict = await $.model.complete(plan.question).catch(() => ({ reason: 'refused' }))
  return ask($, 'prompts', { prompts, running, verdict })
}

// Queued prompts of one kind start a turn together, and its text is that of the last.
function dequeue(text) {
  const last = talk.queued.findLastIndex((entry) => entry.text === text)
  const taken = talk.queued.filter(({ origin }, index) => index <= last && origin === talk.queued[last].origin)
  talk.queued = talk.queued.filter((entry) => !taken.includes(entry))
  return taken.length ? taken : [{ text }]
}

async function planFor($, text) {
  const { submitted } = talk
  if (!submitted) return decide($, dequeue(text))
  Object.assign(talk, { submitted: undefined, queued: [] })
  const { plan } = await $.fs
    .read(`${(await client).state}/${talk.session}.state`)
    .then((lines) => JSON.parse(lines.split('\n').pop()))
    .catch(() => ({}))
  return plan?.ticket === submitted.ticket ? plan : decide($, [submitted])
}

// Chunks do not say whether they are retry markers, so a one-token request asks the API itself.
async function refusal($, model) {
  const request = { model, prompt: '.', maxTokens: 1, timeoutMs: PATIENCE_MS }
  const { status, reason } = await $.model.complete(request).catch(() => ({}))
  return (status || reason === 'aborted') && { status }
}

// A failed request does not throw: it yields only opaque 'engine' chunks. They are held back until
// content arrives, so that a failure leaves no trace. Returns the step's result, or `failure`.
// It gives up only between chunks: a retry that is being waited for would still be sent, and billed.
async function* attempt($, stream, model, signal) {
  const held = []
  let answered = false
  let began = false
  let lastAt
  for await (const chunk of stream) {
    held.push(chunk)
    answered ||= chunk.kind !== 'engine'
    if (answered) yield* held.splice(0)
    const gap = Date.now() - (lastAt ?? NaN)
    began ||= answered || gap < RETRY_GAP_MS
    if (!began && (held.length >= RETRIES_BEFORE_ASKING || gap > PATIENCE_MS)) {
      const failure = held.length > MAX_RETRIES ? {} : await refusal($, model)
      if (failure) return { failure }
    }
    lastAt = Date.now()
  }
  const result = await stream.result
  if (!answered && result.stopReason === null && !signal.aborted) return { failure: {} }
  yield* held
  return result
}

async function* step($, e, next, turn) {
  for (;;) {
    const { model, effort, defaultEffort } = turn.route
    const chosen = defaultEffort && e.effort && e.effort !== defaultEffort
    const request = { ...e, ...(model && { model }), ...(effort && !chosen && { effort }) }
    const result = yield* model ? attempt($, next(request), model, next.signal) : next(request)
    const replaced = turn.route.elsewhere && result.usage?.model === e.model
    if (result.failure || replaced) {
      const { route } = await ask($, 'failed', { route: turn.route, agent: e.agentId, replaced, ...result.failure })
      turn.failed.push(turn.route)
      turn.route = route ?? {}
    }
    if (result.stopReason) turn.failed = []
    if (!result.failure) return result
  }
}

export function register(on) {
  on('session.start', async ($, e, next) => {
    hello($)
    // Refused when the installer's command file, or one of the user's own, has the name.
    const description = 'Show or steer model routing in this conversation'
    await $.command.register({ name: 'route', description }).catch(() => {})
    return next(e)
  })

  on('command.run', { command: 'route' }, async ($, e, next) => {
    const { text, forward } = await ask($, 'command', { args: e.args })
    if (text) return { text, isTextDisplayOnly: true }
    if (!forward) return next(e)
    $.clock.after(0, () => $.command.run({ command: forward, args: e.args }))
    return {}
  })

  on('command.run', { command: 'effort' }, async ($, e, next) => {
    if (e.args) (await hello($)).effort_chosen = e.args.trim() !== 'auto'
    return next(e)
  })

  on('classic.PostModelSwitch', async ($, e, next) => {
    const chosen = e.source !== 'resume'
    Object.assign(await hello($), { model_chosen: chosen })
    if (chosen) talk.answered &&= e.to_model // the user's choice outranks a warm cache
    return next(e)
  })

  on('prompt.submit', async ($, e, next) => {
    const prompt = { origin: e.origin.kind, queued: e.turnId !== undefined }
    await publish($, prompt)
    if (talk.facts) {
      const entry = { ...prompt, text: e.text, ticket: talk.facts.ticket }
      if (prompt.queued) talk.queued.push(entry)
      else talk.submitted = entry
    }
    const result = await next(e)
    if (result.drop !== undefined && prompt.queued) talk.queued?.pop()
    else if (result.drop !== undefined) talk.submitted = undefined
    return result
  })

  // A queued prompt that joins the running turn starts no turn of its own.
  on('prompt.attachment', { type: 'queued_command' }, async ($, e, next) => {
    const turn = turns.get(undefined)
    const joined = talk.queued?.filter(({ text }) => e.text.includes(text)) ?? []
    if (turn && joined.length) {
      talk.queued = talk.queued.filter((entry) => !joined.includes(entry))
      turn.route = (await decide($, joined, turn.route)).route ?? turn.route
    }
    return next(e)
  })

  on('turn.start', async ($, e, next) => {
    if (!talk.facts || talk.session !== (await $.session.id())) return next(e)
    const plan = e.agentId ? {} : await planFor($, e.text)
    if (!e.agentId) talk.watch = plan.watch
    if (plan.carried) (await client).carried = true
    turns.set(e.agentId, { id: e.turnId, route: plan.route ?? {}, calls: [], failed: [], raised: 0, steps: 0 })
    return next(e)
  })

  on('tool.call', async ($, e, next) => {
    const result = await next(e)
    const turn = turns.get(e.agentId)
    if (turn && talk.watch && (result.isError || !result.isReadOnly)) {
      const text = result.text ?? ''
      const output = text.length > 1200 ? `${text.slice(0, 300)}\n${text.slice(-900)}` : text
      const call = { step: turn.steps, tool: e.tool, command: e.command?.slice(0, 400), error: result.isError, output }
      turn.calls = [...turn.calls.slice(1 - MAX_CALLS), call]
      turn.troubled ||= result.isError || call.command?.includes('|') // a pipe hides the exit status
    }
    return result
  })

  // A rewrite lasts one request, so it is applied to every step of the turn.
  on('turn.step', async function* ($, e, next) {
    const turn = turns.get(e.agentId)
    if (turn?.id !== e.turnId) return yield* next(e)
    // The client has its own reason for this model: a skill names it, or --fallback-model does.
    turn.model ??= turn.route.inherited ? talk.facts.model : e.model
    if (e.model !== turn.model) turn.route = {}
    if (turn.troubled && turn.calls.length >= talk.watch) {
      const { route: running, calls, raised, usage } = turn
      const { route } = await ask($, 'trouble', { route: running, calls, raised, usage, agent: e.agentId, step: e })
      if (route) Object.assign(turn, { route, model: e.model, calls: [], raised: raised + 1 })
    }
    Object.assign(turn, { troubled: false, steps: turn.steps + 1 })
    const result = yield* step($, e, next, turn)
    turn.usage = result.usage ?? turn.usage
    if (!e.agentId) Object.assign(talk, { effort: e.effort, answered: turn.usage?.model ?? talk.answered })
    return result
  })

  on('turn.complete', async ($, e, next) => {
    const turn = turns.get(e.agentId)
    if (turn?.id !== e.turnId) return next(e)
    turns.delete(e.agentId)
    if (turn.failed.length && e.reason === 'error') await ask($, 'all_failed', { failed: turn.failed })
    return next(e)
  })
}
