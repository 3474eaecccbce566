-- Times are Unix milliseconds. A `record` is a serialized protobuf message. A REAL cannot hold NaN,
-- so a column that may is ANY, and has a BLOB for it.

-- Narrow, so that a scan of all runs stays fast. What it shares with the record is a copy.
CREATE TABLE runs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  request_id TEXT UNIQUE,
  name TEXT NOT NULL DEFAULT '',
  experiment TEXT NOT NULL DEFAULT '',
  state INTEGER NOT NULL DEFAULT 0,  -- reprise.v1.RunState
  deleted INTEGER NOT NULL DEFAULT 0,
  priority INTEGER NOT NULL DEFAULT 0,  -- With the next, the queue's order.
  queue_time INTEGER NOT NULL DEFAULT 0,
  held INTEGER NOT NULL DEFAULT 0,  -- It waits for another run.
  threads INTEGER NOT NULL DEFAULT 0,
  memory_mb INTEGER NOT NULL DEFAULT 0,  -- 0 where the spec names none.
  input_mb INTEGER NOT NULL DEFAULT 0,
  gpus INTEGER NOT NULL DEFAULT 0,
  gpu INTEGER,  -- The one that the spec names.
  sweep INTEGER,
  paused INTEGER NOT NULL DEFAULT 0,  -- At a rung of its sweep.
  step INTEGER NOT NULL DEFAULT 0,
  position INTEGER NOT NULL DEFAULT 0,  -- The length of the run's journal of points and events.
  sequence INTEGER NOT NULL DEFAULT 0,  -- Of the last LogRun request that was stored.
  outside INTEGER NOT NULL DEFAULT 0,
  steps_per_epoch INTEGER,
  parent INTEGER,
  create_time INTEGER,
  start_time INTEGER,
  end_time INTEGER,
  report_time INTEGER NOT NULL DEFAULT 0,  -- When a run trained elsewhere was last heard from.
  notes TEXT
) STRICT;
CREATE INDEX runs_by_name ON runs (name);
CREATE INDEX runs_by_state ON runs (state, priority DESC, queue_time);
CREATE INDEX runs_ready ON runs (gpus, priority DESC, queue_time) WHERE state = 1 AND NOT held;
CREATE INDEX runs_by_deleted ON runs (deleted);
CREATE INDEX runs_by_experiment ON runs (experiment);

CREATE TABLE experiments (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL UNIQUE,
  deleted INTEGER NOT NULL DEFAULT 0,
  create_time INTEGER NOT NULL DEFAULT (CAST(unixepoch('subsec') * 1000 AS INTEGER)),
  record BLOB NOT NULL DEFAULT x''  -- reprise.v1.Experiment, for what has no column.
) STRICT;
INSERT INTO experiments (id, name) VALUES (0, 'default');

CREATE TRIGGER run_placed AFTER UPDATE OF experiment, deleted ON runs
WHEN new.experiment != old.experiment OR new.deleted < old.deleted BEGIN
  INSERT INTO experiments (name) SELECT new.experiment
    WHERE NOT EXISTS (SELECT 1 FROM experiments WHERE name = new.experiment);
  UPDATE experiments SET deleted = 0 WHERE name = new.experiment AND deleted AND NOT new.deleted;
END;

-- The queued runs that wait for another's success.
CREATE TABLE dependents (
  after_id INTEGER NOT NULL,
  run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  PRIMARY KEY (after_id, run_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX dependents_by_run ON dependents (run_id);

CREATE TABLE sweeps (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  request_id TEXT UNIQUE,
  stopped INTEGER NOT NULL DEFAULT 0,
  queue_time INTEGER NOT NULL DEFAULT 0,  -- Which a promoted trial takes.
  record BLOB NOT NULL  -- reprise.v1.Sweep, without what follows from its trials.
) STRICT;

CREATE TABLE trials (
  sweep_id INTEGER NOT NULL REFERENCES sweeps,
  run_id INTEGER NOT NULL UNIQUE REFERENCES runs ON DELETE CASCADE,
  record BLOB NOT NULL,  -- reprise.v1.Trial, without what its run holds.
  PRIMARY KEY (sweep_id, run_id)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER trial_deleted AFTER DELETE ON trials BEGIN
  DELETE FROM sweeps
  WHERE id = old.sweep_id AND NOT EXISTS (SELECT 1 FROM trials WHERE sweep_id = old.sweep_id);
END;

CREATE TABLE tags (
  run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  tag TEXT NOT NULL,
  PRIMARY KEY (run_id, tag)
) STRICT, WITHOUT ROWID;

CREATE TABLE setting_names (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE
) STRICT;

-- A copy of each key of a run's spec, or of its parameters. Keyed by name first, so that one setting
-- of all runs is one range.
CREATE TABLE settings (
  name_id INTEGER NOT NULL REFERENCES setting_names,
  run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  value ANY NOT NULL,  -- A number or text.
  spelling TEXT,  -- Of a number.
  PRIMARY KEY (name_id, run_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX settings_by_run ON settings (run_id);

-- A copy of each keyed tag, and of each plain one with an empty value.
CREATE TABLE keyed_tags (
  name_id INTEGER NOT NULL REFERENCES setting_names,
  run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  value TEXT NOT NULL,
  PRIMARY KEY (name_id, run_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX keyed_tags_by_run ON keyed_tags (run_id);

CREATE TABLE run_details (
  run_id INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
  head_attempt INTEGER NOT NULL,
  resume_from INTEGER NOT NULL,
  failures INTEGER NOT NULL,
  furthest_step INTEGER NOT NULL,
  record BLOB NOT NULL  -- reprise.v1.Run
) STRICT;

-- `parent` and `start_step` make a run's attempts a tree. What is not on the path from the head
-- attempt to the root is superseded.
CREATE TABLE attempts (
  run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  number INTEGER NOT NULL,
  token TEXT UNIQUE,  -- NULL once the attempt has ended.
  parent INTEGER NOT NULL DEFAULT 0,
  start_step INTEGER NOT NULL DEFAULT 0,
  record BLOB NOT NULL,  -- reprise.v1.Attempt
  PRIMARY KEY (run_id, number)
) STRICT;

CREATE TABLE events (
  run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  position INTEGER NOT NULL,
  record BLOB NOT NULL,  -- reprise.v1.Event
  PRIMARY KEY (run_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE metric_names (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE
) STRICT;

-- Summarises the points that are not superseded. Keyed by name first, so that one metric of all
-- runs is one range. `min`, `max` and `sum` leave out NaN and infinities.
CREATE TABLE series (
  name_id INTEGER NOT NULL REFERENCES metric_names,
  run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  best ANY,  -- At the best snapshot.
  last ANY,
  min REAL,
  max REAL,
  sum ANY,
  count INTEGER NOT NULL DEFAULT 0,
  non_finite INTEGER NOT NULL DEFAULT 0,
  last_step INTEGER NOT NULL DEFAULT 0,
  last_time INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (name_id, run_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX series_by_run ON series (run_id);

-- Consecutive points of one series and one attempt. Their bytes lie apart, so that the summaries of
-- a long series take few pages.
CREATE TABLE blocks (
  run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  name_id INTEGER NOT NULL,
  first_position INTEGER NOT NULL,
  last_position INTEGER NOT NULL,
  attempt INTEGER NOT NULL,
  data_id INTEGER NOT NULL,
  min_step INTEGER NOT NULL,
  max_step INTEGER NOT NULL,
  count INTEGER NOT NULL,
  non_finite INTEGER NOT NULL,
  min REAL,
  max REAL,
  sum ANY NOT NULL,
  last ANY NOT NULL,
  max_time INTEGER NOT NULL,
  PRIMARY KEY (run_id, name_id, first_position)
) STRICT, WITHOUT ROWID;

CREATE TABLE block_data (
  id INTEGER PRIMARY KEY,
  bytes BLOB NOT NULL
) STRICT;

CREATE TRIGGER block_deleted AFTER DELETE ON blocks BEGIN
  DELETE FROM block_data WHERE id = old.data_id;
END;

-- A blob is a file of any size: a list of chunks, which blobs share.
CREATE TABLE blobs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  size INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE chunks (
  id INTEGER PRIMARY KEY,
  hash TEXT NOT NULL UNIQUE,  -- XXH3-128, which is also the checksum.
  bytes BLOB NOT NULL
) STRICT;

CREATE TABLE blob_chunks (
  blob_id INTEGER NOT NULL REFERENCES blobs,
  start INTEGER NOT NULL,
  chunk_id INTEGER NOT NULL REFERENCES chunks,
  PRIMARY KEY (blob_id, start)
) STRICT, WITHOUT ROWID;
CREATE INDEX blob_chunks_by_chunk ON blob_chunks (chunk_id);

CREATE TABLE snapshots (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  attempt INTEGER NOT NULL,
  step INTEGER NOT NULL,
  blob_id INTEGER NOT NULL REFERENCES blobs,
  best_id INTEGER NOT NULL,  -- The best snapshot that this one names, or 0.
  pinned INTEGER NOT NULL DEFAULT 0,
  final INTEGER NOT NULL DEFAULT 0,  -- The run finished here.
  create_time INTEGER NOT NULL,
  record BLOB NOT NULL  -- reprise.v1.SnapshotSummary
) STRICT;
CREATE INDEX snapshots_by_run ON snapshots (run_id, step);
CREATE INDEX snapshots_by_blob ON snapshots (blob_id);

-- Other runs' snapshots, which a run holds until it has one of its own.
CREATE TABLE run_inputs (
  run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  name TEXT NOT NULL,
  blob_id INTEGER NOT NULL REFERENCES blobs,
  PRIMARY KEY (run_id, name)
) STRICT, WITHOUT ROWID;
CREATE INDEX run_inputs_by_blob ON run_inputs (blob_id);

CREATE TABLE files (
  run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  path TEXT NOT NULL,
  upload_id TEXT NOT NULL,
  blob_id INTEGER NOT NULL REFERENCES blobs,
  create_time INTEGER NOT NULL,
  PRIMARY KEY (run_id, path)
) STRICT, WITHOUT ROWID;
CREATE INDEX files_by_blob ON files (blob_id);

-- Files whose last part has not come.
CREATE TABLE uploads (
  run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  upload_id TEXT NOT NULL,
  blob_id INTEGER NOT NULL UNIQUE REFERENCES blobs,
  update_time INTEGER NOT NULL,
  PRIMARY KEY (run_id, upload_id)
) STRICT, WITHOUT ROWID;

-- Blobs to which nothing may refer any longer, so that collecting need not look at all of them.
CREATE TABLE doubtful_blobs (
  blob_id INTEGER PRIMARY KEY
) STRICT;

CREATE TRIGGER blob_created AFTER INSERT ON blobs BEGIN
  INSERT INTO doubtful_blobs VALUES (new.id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER snapshot_deleted AFTER DELETE ON snapshots BEGIN
  INSERT INTO doubtful_blobs VALUES (old.blob_id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER run_input_deleted AFTER DELETE ON run_inputs BEGIN
  INSERT INTO doubtful_blobs VALUES (old.blob_id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER file_deleted AFTER DELETE ON files BEGIN
  INSERT INTO doubtful_blobs VALUES (old.blob_id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER upload_deleted AFTER DELETE ON uploads BEGIN
  INSERT INTO doubtful_blobs VALUES (old.blob_id) ON CONFLICT DO NOTHING;
END;
