CREATE TABLE "daily_spend" (
	"org_id" uuid DEFAULT nullif(current_setting('app.org_id', true), '')::uuid NOT NULL,
	"day" date NOT NULL,
	"team_id" uuid NOT NULL,
	"agent_id" uuid NOT NULL,
	"model" text NOT NULL,
	"cost_nano_usd" bigint DEFAULT 0 NOT NULL,
	CONSTRAINT "daily_spend_org_id_day_team_id_agent_id_model_pk" PRIMARY KEY("org_id","day","team_id","agent_id","model")
);
--> statement-breakpoint
ALTER TABLE "daily_spend" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
CREATE TABLE "daily_verdicts" (
	"org_id" uuid DEFAULT nullif(current_setting('app.org_id', true), '')::uuid NOT NULL,
	"day" date NOT NULL,
	"team_id" uuid NOT NULL,
	"verdict" text NOT NULL,
	"calls" bigint DEFAULT 0 NOT NULL,
	CONSTRAINT "daily_verdicts_org_id_day_team_id_verdict_pk" PRIMARY KEY("org_id","day","team_id","verdict")
);
--> statement-breakpoint
ALTER TABLE "daily_verdicts" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
CREATE TABLE "digest_cursors" (
	"org_id" uuid DEFAULT nullif(current_setting('app.org_id', true), '')::uuid NOT NULL,
	"position" bigint DEFAULT 0 NOT NULL,
	"last_backdated" integer DEFAULT 0 NOT NULL,
	"spend_until" timestamp (3) with time zone DEFAULT 'epoch' NOT NULL,
	CONSTRAINT "digest_cursors_org_id_pk" PRIMARY KEY("org_id")
);
--> statement-breakpoint
ALTER TABLE "digest_cursors" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
CREATE TABLE "search_calls" (
	"org_id" uuid DEFAULT nullif(current_setting('app.org_id', true), '')::uuid NOT NULL,
	"run_id" uuid NOT NULL,
	"seq" integer NOT NULL,
	"call_id" uuid NOT NULL,
	"team_id" uuid NOT NULL,
	"at" timestamp (3) with time zone NOT NULL,
	"tool" text NOT NULL,
	"verdict" text NOT NULL,
	"files" text[] NOT NULL,
	"commands" text[] NOT NULL,
	"denied_kind" text,
	"denied_target" text,
	CONSTRAINT "search_calls_org_id_run_id_seq_pk" PRIMARY KEY("org_id","run_id","seq")
);
--> statement-breakpoint
ALTER TABLE "search_calls" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
CREATE TABLE "search_entries" (
	"org_id" uuid DEFAULT nullif(current_setting('app.org_id', true), '')::uuid NOT NULL,
	"book" text NOT NULL,
	"number" integer NOT NULL,
	"run_id" uuid,
	"at" timestamp (3) with time zone,
	"keys" integer[],
	CONSTRAINT "search_entries_org_id_book_number_pk" PRIMARY KEY("org_id","book","number")
);
--> statement-breakpoint
ALTER TABLE "search_entries" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
ALTER TABLE "digest_cursors" ADD CONSTRAINT "digest_cursors_org_id_organisations_id_fk" FOREIGN KEY ("org_id") REFERENCES "public"."organisations"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "search_calls_denied" ON "search_calls" USING btree ("org_id","at") WHERE denied_kind is not null;--> statement-breakpoint
CREATE UNIQUE INDEX "search_entries_of_run" ON "search_entries" USING btree ("org_id","run_id") WHERE run_id is not null;--> statement-breakpoint
CREATE INDEX "search_entries_by_time" ON "search_entries" USING btree ("org_id","at","number") WHERE at is not null;--> statement-breakpoint
CREATE INDEX "search_entries_unkeyed" ON "search_entries" USING btree ("org_id","book","number") WHERE keys is null;--> statement-breakpoint
CREATE INDEX "search_entries_keys" ON "search_entries" USING gin ("keys") WITH (gin_pending_list_limit=256);--> statement-breakpoint
CREATE INDEX "votes_by_member" ON "votes" USING btree ("org_id","member_id","approval_id");--> statement-breakpoint
CREATE POLICY "tenant" ON "daily_spend" AS PERMISSIVE FOR ALL TO public USING ("org_id" = nullif(current_setting('app.org_id', true), '')::uuid) WITH CHECK ("org_id" = nullif(current_setting('app.org_id', true), '')::uuid);--> statement-breakpoint
CREATE POLICY "tenant" ON "daily_verdicts" AS PERMISSIVE FOR ALL TO public USING ("org_id" = nullif(current_setting('app.org_id', true), '')::uuid) WITH CHECK ("org_id" = nullif(current_setting('app.org_id', true), '')::uuid);--> statement-breakpoint
CREATE POLICY "tenant" ON "digest_cursors" AS PERMISSIVE FOR ALL TO public USING ("org_id" = nullif(current_setting('app.org_id', true), '')::uuid) WITH CHECK ("org_id" = nullif(current_setting('app.org_id', true), '')::uuid);--> statement-breakpoint
CREATE POLICY "tenant" ON "search_calls" AS PERMISSIVE FOR ALL TO public USING ("org_id" = nullif(current_setting('app.org_id', true), '')::uuid) WITH CHECK ("org_id" = nullif(current_setting('app.org_id', true), '')::uuid);--> statement-breakpoint
CREATE POLICY "tenant" ON "search_entries" AS PERMISSIVE FOR ALL TO public USING ("org_id" = nullif(current_setting('app.org_id', true), '')::uuid) WITH CHECK ("org_id" = nullif(current_setting('app.org_id', true), '')::uuid);