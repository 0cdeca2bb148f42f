/** Numbered from 1. A released migration is never edited: a change to what is stored is a new one. */
export const MIGRATIONS: readonly string[] = [
  `
  CREATE TABLE plans (hash TEXT PRIMARY KEY, body TEXT NOT NULL);

  -- owner: the process that works on a running run, 'queued' or '' while it waits for one, NULL at any other time.
  -- talk: 1 for a turn of conversation.
  CREATE TABLE runs (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    plan TEXT NOT NULL,
    chat TEXT NOT NULL,
    retry_of TEXT,
    talk INTEGER NOT NULL,
    status TEXT NOT NULL,
    owner TEXT,
    version INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    head TEXT NOT NULL,
    origin TEXT NOT NULL,
    inputs TEXT NOT NULL,
    final_text TEXT NOT NULL
  );
  CREATE INDEX runs_by_status ON runs (status, talk, seq);
  CREATE INDEX runs_by_chat ON runs (chat, status, talk, seq);
  CREATE INDEX runs_by_name ON runs (name, status, talk, seq);
  CREATE UNIQUE INDEX runs_by_retry ON runs (retry_of) WHERE retry_of IS NOT NULL;

  -- A step that nothing has touched has no row.
  CREATE TABLE steps (
    run_id TEXT NOT NULL,
    position INTEGER NOT NULL,
    state TEXT NOT NULL,
    output TEXT,
    PRIMARY KEY (run_id, position)
  );

  CREATE TABLE waits (
    run_id TEXT NOT NULL,
    number INTEGER NOT NULL,
    open_in TEXT,
    due_at INTEGER,
    opened_at INTEGER NOT NULL,
    closed_at INTEGER,
    state TEXT NOT NULL,
    PRIMARY KEY (run_id, number)
  );
  CREATE INDEX waits_by_chat ON waits (open_in) WHERE open_in IS NOT NULL;
  CREATE INDEX waits_by_due ON waits (due_at) WHERE due_at IS NOT NULL;

  CREATE TABLE history (
    run_id TEXT NOT NULL,
    version INTEGER NOT NULL,
    number INTEGER NOT NULL,
    entry TEXT NOT NULL,
    PRIMARY KEY (run_id, version, number)
  ) WITHOUT ROWID;
  CREATE TRIGGER history_is_never_rewritten BEFORE UPDATE ON history
    BEGIN SELECT RAISE(ABORT, 'history is append-only'); END;
  CREATE TRIGGER history_goes_only_with_its_run BEFORE DELETE ON history
    WHEN EXISTS (SELECT 1 FROM runs WHERE id = old.run_id)
    BEGIN SELECT RAISE(ABORT, 'history is append-only'); END;

  -- One row for each request to a model. held_usd is the most that it can cost, while it is under way.
  CREATE TABLE spend (
    id TEXT PRIMARY KEY,
    run_id TEXT NOT NULL,
    name TEXT NOT NULL,
    step TEXT,
    model TEXT NOT NULL,
    day TEXT NOT NULL,
    at INTEGER NOT NULL,
    input_tokens INTEGER NOT NULL DEFAULT 0,
    output_tokens INTEGER NOT NULL DEFAULT 0,
    cost_usd REAL,
    held_usd REAL NOT NULL
  );
  CREATE INDEX spend_by_run ON spend (run_id);
  CREATE INDEX spend_by_day ON spend (day);
  CREATE INDEX spend_held ON spend (run_id) WHERE held_usd > 0;
  CREATE TABLE day_budgets (day TEXT PRIMARY KEY, limit_usd REAL NOT NULL) WITHOUT ROWID;

  -- event: set while the event still has to be handled. lane: those of a chat that share one keep their order.
  CREATE TABLE inbox (seq INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, at INTEGER NOT NULL, event TEXT, lane TEXT);
  CREATE INDEX inbox_pending ON inbox (seq) WHERE event IS NOT NULL;

  -- slot: names a card that is edited in place. A newer state of it replaces one that is still waiting here.
  CREATE TABLE outbox (
    seq INTEGER PRIMARY KEY,
    nonce TEXT NOT NULL UNIQUE,
    chat TEXT NOT NULL,
    thread TEXT,
    slot TEXT UNIQUE,
    revision INTEGER NOT NULL DEFAULT 0,
    parts_sent INTEGER NOT NULL DEFAULT 0,
    attempts INTEGER NOT NULL DEFAULT 0,
    dead INTEGER NOT NULL DEFAULT 0,
    error TEXT,
    at INTEGER NOT NULL,
    card TEXT NOT NULL
  );
  CREATE INDEX outbox_by_chat ON outbox (dead, chat, seq);

  -- Sent messages that may be edited or replied to.
  CREATE TABLE messages (
    chat TEXT NOT NULL,
    message_id TEXT NOT NULL,
    slot TEXT,
    prompt TEXT,
    at INTEGER NOT NULL,
    PRIMARY KEY (chat, message_id)
  ) WITHOUT ROWID;
  CREATE INDEX messages_by_slot ON messages (slot) WHERE slot IS NOT NULL;

  -- batch: the card in the ops chat that tells of it. NULL until it has been handed to the outbox.
  CREATE TABLE alerts (seq INTEGER PRIMARY KEY, topic TEXT NOT NULL, at INTEGER NOT NULL, batch INTEGER, alert TEXT NOT NULL);
  CREATE INDEX alerts_by_batch ON alerts (batch);
  CREATE INDEX alerts_by_topic ON alerts (topic, seq);

  -- What admins have changed from a chat, laid over the configuration.
  CREATE TABLE access (
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    subject TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (kind, name, subject)
  ) WITHOUT ROWID;

  CREATE TABLE schedules (id TEXT PRIMARY KEY, next_at INTEGER, schedule TEXT NOT NULL);

  CREATE TABLE memory (seq INTEGER PRIMARY KEY, chat TEXT NOT NULL, path TEXT NOT NULL, content TEXT NOT NULL);
  CREATE INDEX memory_by_chat ON memory (chat, seq);

  CREATE TABLE exchanges (
    seq INTEGER PRIMARY KEY,
    run_id TEXT NOT NULL UNIQUE,
    chat TEXT NOT NULL,
    thread TEXT NOT NULL,
    at INTEGER NOT NULL,
    matched TEXT,
    turns TEXT NOT NULL
  );
  CREATE INDEX exchanges_by_place ON exchanges (chat, thread, seq);

  CREATE TABLE uses (seq INTEGER PRIMARY KEY, skill TEXT NOT NULL, request TEXT NOT NULL);
  CREATE INDEX uses_by_skill ON uses (skill, seq);

  -- chain: the skills that were used together, as a JSON list.
  CREATE TABLE chains (seq INTEGER PRIMARY KEY, run_id TEXT NOT NULL UNIQUE, chain TEXT NOT NULL, at INTEGER NOT NULL);
  CREATE TABLE proposals (id TEXT PRIMARY KEY, status TEXT NOT NULL, chain TEXT NOT NULL, at INTEGER NOT NULL, body TEXT NOT NULL);
  CREATE INDEX proposals_by_status ON proposals (status, at);

  CREATE TABLE decisions (
    run_id TEXT NOT NULL,
    step TEXT NOT NULL,
    attempt INTEGER NOT NULL,
    at INTEGER NOT NULL,
    prompt TEXT NOT NULL,
    score REAL,
    tier TEXT NOT NULL,
    outcome TEXT,
    cached INTEGER NOT NULL,
    ms INTEGER NOT NULL,
    cost_usd REAL,
    strong_usd REAL,
    PRIMARY KEY (run_id, step, attempt)
  );

  CREATE TABLE cache (seq INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, run_id TEXT NOT NULL, at INTEGER NOT NULL, answer TEXT NOT NULL);
  CREATE INDEX cache_by_run ON cache (run_id);

  CREATE TABLE start_keys (key TEXT PRIMARY KEY, run_id TEXT NOT NULL, digest TEXT NOT NULL);
  CREATE INDEX start_keys_by_run ON start_keys (run_id);

  -- The console's chats. rev rises within a chat with every post and edit.
  CREATE TABLE transcript (
    seq INTEGER PRIMARY KEY,
    chat TEXT NOT NULL,
    id TEXT NOT NULL,
    rev INTEGER NOT NULL,
    at INTEGER NOT NULL,
    line TEXT NOT NULL,
    UNIQUE (chat, id)
  );
  CREATE INDEX transcript_by_rev ON transcript (chat, rev);
  CREATE INDEX transcript_by_seq ON transcript (chat, seq);

  -- Text that is too long to travel inside a button.
  CREATE TABLE phrases (key TEXT PRIMARY KEY, at INTEGER NOT NULL, text TEXT NOT NULL);

  CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
  `,
  `
  -- writer: the family whose writes since writing_since are not yet in workspace_files.
  CREATE TABLE workspace_turns (
    workspace TEXT PRIMARY KEY,
    run_id TEXT NOT NULL,
    family TEXT NOT NULL,
    serial INTEGER NOT NULL,
    writer TEXT,
    writing_since INTEGER
  );
  CREATE TABLE workspace_files (
    workspace TEXT NOT NULL,
    path TEXT NOT NULL,
    family TEXT NOT NULL,
    hash TEXT NOT NULL,
    overwritten_by TEXT,
    PRIMARY KEY (workspace, path, family)
  );
  CREATE INDEX workspace_files_by_family ON workspace_files (family);

  -- A step that waits for a time. Its run has no owner meanwhile, unless a command is following it.
  ALTER TABLE steps ADD COLUMN due_at INTEGER;
  CREATE INDEX steps_by_due ON steps (due_at) WHERE due_at IS NOT NULL;

  -- And the key of an event, or the freeze, that it waits for.
  ALTER TABLE steps ADD COLUMN awaits TEXT;
  CREATE INDEX steps_by_awaited ON steps (awaits) WHERE awaits IS NOT NULL;

  -- What webhooks have been sent. outcome: NULL until it has been handled.
  CREATE TABLE deliveries (
    seq INTEGER PRIMARY KEY,
    hook TEXT NOT NULL,
    at INTEGER NOT NULL,
    label TEXT NOT NULL,
    outcome TEXT,
    run_id TEXT,
    detail TEXT,
    payload TEXT NOT NULL
  );
  -- These stand apart, since an update writes its whole row again.
  CREATE TABLE payloads (id TEXT PRIMARY KEY, headers TEXT NOT NULL, body TEXT NOT NULL);
  CREATE INDEX deliveries_unhandled ON deliveries (seq) WHERE outcome IS NULL;
  CREATE INDEX deliveries_by_hook ON deliveries (hook, at);
  -- What a repeat is known by. These outlast the deliveries, since a signature that has no time never expires.
  CREATE TABLE delivery_keys (key TEXT PRIMARY KEY, expires_at INTEGER) WITHOUT ROWID;
  -- The lists of paths that steps have matched a webhook's events by, each as JSON.
  CREATE TABLE event_paths (hook TEXT NOT NULL, paths TEXT NOT NULL, PRIMARY KEY (hook, paths)) WITHOUT ROWID;

  -- for_day: 1 if it waits for the day's budget. In format 1 a wait starts with its kind, and such a one with its scope.
  ALTER TABLE waits ADD COLUMN for_day INTEGER NOT NULL DEFAULT 0;
  UPDATE waits SET for_day = 1 WHERE substr(state, 1, 30) = '{"kind":"budget","scope":"day"';
  CREATE INDEX waits_for_day ON waits (opened_at) WHERE for_day = 1 AND open_in IS NOT NULL;

  ALTER TABLE outbox ADD COLUMN run_id TEXT;
  ALTER TABLE outbox ADD COLUMN rank TEXT;

  CREATE INDEX runs_by_owner ON runs (seq) WHERE owner IS NOT NULL;

  UPDATE runs SET origin = '{"kind":"' || CASE
    WHEN talk = 1 AND name = 'compose' THEN 'composing'
    WHEN talk = 1 THEN 'conversation'
    WHEN replace(origin, '"draft":"', '') <> origin THEN 'composed'
    ELSE 'workflow' END || '",' || substr(origin, 2);

  UPDATE runs SET head = replace(head, '"finishing":true', '"phase":"result"') WHERE status = 'running';

  -- The lock that a live run holds (its turn is then 0) or queues for.
  ALTER TABLE runs ADD COLUMN lock_key TEXT;
  ALTER TABLE runs ADD COLUMN lock_turn INTEGER;
  CREATE UNIQUE INDEX runs_by_lock_held ON runs (lock_key) WHERE lock_turn = 0;
  CREATE INDEX runs_by_lock_wanted ON runs (lock_key, lock_turn) WHERE lock_turn > 0;

  -- search: the words by which the run is found. In format 1 its inputs start with the request, and then its language.
  ALTER TABLE runs ADD COLUMN search TEXT NOT NULL DEFAULT '';
  UPDATE runs SET search = lower(id || ' ' || name || CASE
    WHEN talk = 0 AND instr(inputs, '","user_language":') >= 18
    THEN ' ' || chat || ' ' || substr(substr(inputs, 18, instr(inputs, '","user_language":') - 18), 1, 200)
    ELSE '' END);
  DROP INDEX runs_by_status;
  CREATE INDEX runs_by_status ON runs (status, talk, seq, created_at, search);

  -- Who did what. It is never pruned. entry: a line of a run's history, or a change to the installation.
  CREATE TABLE audit (seq INTEGER PRIMARY KEY, at INTEGER NOT NULL, run_id TEXT, name TEXT, chat TEXT, entry TEXT NOT NULL);
  CREATE INDEX audit_by_time ON audit (at, seq);
  CREATE TRIGGER audit_is_never_rewritten BEFORE UPDATE ON audit BEGIN SELECT RAISE(ABORT, 'audit is append-only'); END;
  CREATE TRIGGER audit_is_never_deleted BEFORE DELETE ON audit BEGIN SELECT RAISE(ABORT, 'audit is append-only'); END;
  -- In format 1 an entry starts with its type and ends with its time, in thirteen digits.
  INSERT INTO audit (at, run_id, name, chat, entry)
    SELECT CAST(substr(entry, length(entry) - 13, 13) AS INTEGER), id, name, chat, entry FROM history JOIN runs ON id = run_id
    WHERE substr(entry, 10, 5) NOT IN ('asked', 'remin', 'attem', 'recov') AND (talk = 0 OR substr(entry, 10, 5) NOT IN ('launc', 'ended'))
    ORDER BY seq, history.version, number;

  -- Who is signed in to the console. key: a keyed hash of the cookie.
  CREATE TABLE sessions (key TEXT PRIMARY KEY, ends_at INTEGER NOT NULL);

  -- run_id: NULL for a request from before this was kept. Such a one is no newer than the newest run.
  ALTER TABLE uses ADD COLUMN run_id TEXT;
  ALTER TABLE uses ADD COLUMN at INTEGER NOT NULL DEFAULT 0;
  UPDATE uses SET at = (SELECT coalesce(max(updated_at), 0) FROM runs);

  -- spent_at: set for a key that has no run to be deleted with. Format 1 kept the keys of prompts and plans in the inbox.
  ALTER TABLE start_keys ADD COLUMN spent_at INTEGER;
  INSERT INTO start_keys (key, run_id, digest, spent_at) SELECT sha256_hex(key), '', '', at FROM inbox
    WHERE key LIKE 'request:%' OR key LIKE 'composed:%' OR key LIKE 'invoke:%';
  DELETE FROM inbox WHERE key LIKE 'request:%' OR key LIKE 'composed:%' OR key LIKE 'invoke:%';
  `,
];
