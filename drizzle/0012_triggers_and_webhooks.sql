CREATE TABLE "github_apps" (
	"org_id" uuid DEFAULT nullif(current_setting('app.org_id', true), '')::uuid NOT NULL,
	"connection_id" uuid NOT NULL,
	"slug" text,
	"last_event_at" timestamp (3) with time zone,
	"lease_id" uuid,
	"busy_until" timestamp (3) with time zone,
	CONSTRAINT "github_apps_org_id_connection_id_pk" PRIMARY KEY("org_id","connection_id")
);
--> statement-breakpoint
ALTER TABLE "github_apps" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
CREATE TABLE "github_events" (
	"org_id" uuid DEFAULT nullif(current_setting('app.org_id', true), '')::uuid NOT NULL,
	"id" uuid DEFAULT gen_random_uuid() NOT NULL,
	"connection_id" uuid NOT NULL,
	"sealed" "bytea" NOT NULL,
	"attempts" integer DEFAULT 0 NOT NULL,
	"due_at" timestamp (3) with time zone DEFAULT clock_timestamp() NOT NULL,
	CONSTRAINT "github_events_org_id_id_pk" PRIMARY KEY("org_id","id")
);
--> statement-breakpoint
ALTER TABLE "github_events" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
CREATE TABLE "github_replies" (
	"org_id" uuid DEFAULT nullif(current_setting('app.org_id', true), '')::uuid NOT NULL,
	"run_id" uuid NOT NULL,
	"trigger_id" uuid NOT NULL,
	"connection_id" uuid NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT clock_timestamp() NOT NULL,
	"repository_id" bigint NOT NULL,
	"url" text NOT NULL,
	"pull_request" integer NOT NULL,
	"commit" text NOT NULL,
	"as_of" timestamp (3) with time zone NOT NULL,
	"comment_id" bigint,
	"shown" text,
	"shown_erased" boolean DEFAULT false NOT NULL,
	"problem" text,
	"attempts" integer DEFAULT 0 NOT NULL,
	"due_at" timestamp (3) with time zone DEFAULT clock_timestamp(),
	CONSTRAINT "github_replies_org_id_run_id_pk" PRIMARY KEY("org_id","run_id")
);
--> statement-breakpoint
ALTER TABLE "github_replies" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
CREATE TABLE "github_setups" (
	"org_id" uuid DEFAULT nullif(current_setting('app.org_id', true), '')::uuid NOT NULL,
	"state_hash" "bytea" NOT NULL,
	"member_id" uuid NOT NULL,
	"wanted" json NOT NULL,
	"expires_at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "github_setups_org_id_state_hash_pk" PRIMARY KEY("org_id","state_hash")
);
--> statement-breakpoint
ALTER TABLE "github_setups" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
CREATE TABLE "notices" (
	"org_id" uuid DEFAULT nullif(current_setting('app.org_id', true), '')::uuid NOT NULL,
	"id" uuid DEFAULT gen_random_uuid() NOT NULL,
	"about" text NOT NULL,
	"subject_id" uuid NOT NULL,
	"member_id" uuid,
	"run_id" uuid,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"failures" integer DEFAULT 0 NOT NULL,
	"due_at" timestamp (3) with time zone,
	"sent_at" timestamp (3) with time zone,
	CONSTRAINT "notices_org_id_id_pk" PRIMARY KEY("org_id","id")
);
--> statement-breakpoint
ALTER TABLE "notices" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
CREATE TABLE "receipts" (
	"org_id" uuid DEFAULT nullif(current_setting('app.org_id', true), '')::uuid NOT NULL,
	"id" uuid DEFAULT gen_random_uuid() NOT NULL,
	"trigger_id" uuid NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT clock_timestamp() NOT NULL,
	"event" text NOT NULL,
	"subject" text,
	"key" "bytea",
	"digest" "bytea",
	"outcome" text NOT NULL,
	"reason" text NOT NULL,
	"code" text,
	"run_id" uuid,
	"payload" text,
	"repeats" integer DEFAULT 0 NOT NULL,
	CONSTRAINT "receipts_org_id_id_pk" PRIMARY KEY("org_id","id"),
	CONSTRAINT "receipts_once" UNIQUE("org_id","trigger_id","key"),
	CONSTRAINT "receipts_one_a_run" UNIQUE("org_id","run_id")
);
--> statement-breakpoint
ALTER TABLE "receipts" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
CREATE TABLE "triggers" (
	"org_id" uuid DEFAULT nullif(current_setting('app.org_id', true), '')::uuid NOT NULL,
	"id" uuid DEFAULT gen_random_uuid() NOT NULL,
	"team_id" uuid NOT NULL,
	"name" text NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"owned_by" uuid NOT NULL,
	"managed_by" json,
	"archived_at" timestamp (3) with time zone,
	"type" text NOT NULL,
	"settings" json NOT NULL,
	"connection_id" uuid,
	"production" boolean DEFAULT false NOT NULL,
	"sealed" "bytea",
	"token_hash" "bytea",
	"token_expires_at" timestamp (3) with time zone,
	"credential_set_at" timestamp (3) with time zone,
	"credential_set_by" uuid,
	"paused_at" timestamp (3) with time zone,
	"pause_cause" text,
	"due_at" timestamp (3) with time zone,
	CONSTRAINT "triggers_org_id_id_pk" PRIMARY KEY("org_id","id"),
	CONSTRAINT "triggers_name" UNIQUE("org_id","name"),
	CONSTRAINT "triggers_token" UNIQUE("org_id","token_hash")
);
--> statement-breakpoint
ALTER TABLE "triggers" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
CREATE TABLE "deliveries" (
	"org_id" uuid DEFAULT nullif(current_setting('app.org_id', true), '')::uuid NOT NULL,
	"id" uuid DEFAULT gen_random_uuid() NOT NULL,
	"webhook_id" uuid NOT NULL,
	"type" text NOT NULL,
	"body" text NOT NULL,
	"status" text DEFAULT 'pending' NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"queued_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"failures" integer DEFAULT 0 NOT NULL,
	"taken_at" timestamp (3) with time zone,
	"due_at" timestamp (3) with time zone,
	"lease_id" uuid,
	CONSTRAINT "deliveries_org_id_id_pk" PRIMARY KEY("org_id","id")
);
--> statement-breakpoint
ALTER TABLE "deliveries" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
CREATE TABLE "delivery_attempts" (
	"org_id" uuid DEFAULT nullif(current_setting('app.org_id', true), '')::uuid NOT NULL,
	"id" uuid DEFAULT gen_random_uuid() NOT NULL,
	"delivery_id" uuid NOT NULL,
	"at" timestamp (3) with time zone NOT NULL,
	"duration_ms" integer NOT NULL,
	"http_status" integer,
	"detail" text NOT NULL,
	CONSTRAINT "delivery_attempts_org_id_delivery_id_id_pk" PRIMARY KEY("org_id","delivery_id","id")
);
--> statement-breakpoint
ALTER TABLE "delivery_attempts" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
CREATE TABLE "webhooks" (
	"org_id" uuid DEFAULT nullif(current_setting('app.org_id', true), '')::uuid NOT NULL,
	"id" uuid DEFAULT gen_random_uuid() NOT NULL,
	"name" text NOT NULL,
	"description" text,
	"format" text NOT NULL,
	"shown_url" text NOT NULL,
	"sealed" "bytea",
	"secret_set_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"overlap_until" timestamp (3) with time zone,
	"events" json NOT NULL,
	"teams" json,
	"owned_by" uuid NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"stopped_at" timestamp (3) with time zone,
	"stop_cause" text,
	"rest_until" timestamp (3) with time zone,
	"last_delivered_at" timestamp (3) with time zone,
	"failing_since" timestamp (3) with time zone,
	"managed_by" json,
	"archived_at" timestamp (3) with time zone,
	CONSTRAINT "webhooks_org_id_id_pk" PRIMARY KEY("org_id","id"),
	CONSTRAINT "webhooks_name" UNIQUE("org_id","name")
);
--> statement-breakpoint
ALTER TABLE "webhooks" ENABLE ROW LEVEL SECURITY;--> statement-breakpoint
ALTER TABLE "members" ADD COLUMN "approval_mail" boolean DEFAULT true NOT NULL;--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "trigger_id" uuid;--> statement-breakpoint
ALTER TABLE "connections" ADD COLUMN "stale_reported" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "github_apps" ADD CONSTRAINT "github_apps_connection" FOREIGN KEY ("org_id","connection_id") REFERENCES "public"."connections"("org_id","id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "github_events" ADD CONSTRAINT "github_events_connection" FOREIGN KEY ("org_id","connection_id") REFERENCES "public"."connections"("org_id","id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "github_replies" ADD CONSTRAINT "github_replies_run" FOREIGN KEY ("org_id","run_id") REFERENCES "public"."runs"("org_id","id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "github_replies" ADD CONSTRAINT "github_replies_trigger" FOREIGN KEY ("org_id","trigger_id") REFERENCES "public"."triggers"("org_id","id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "github_replies" ADD CONSTRAINT "github_replies_connection" FOREIGN KEY ("org_id","connection_id") REFERENCES "public"."connections"("org_id","id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "github_setups" ADD CONSTRAINT "github_setups_member" FOREIGN KEY ("org_id","member_id") REFERENCES "public"."members"("org_id","id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "notices" ADD CONSTRAINT "notices_member" FOREIGN KEY ("org_id","member_id") REFERENCES "public"."members"("org_id","id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "receipts" ADD CONSTRAINT "receipts_trigger" FOREIGN KEY ("org_id","trigger_id") REFERENCES "public"."triggers"("org_id","id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "receipts" ADD CONSTRAINT "receipts_run" FOREIGN KEY ("org_id","run_id") REFERENCES "public"."runs"("org_id","id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "triggers" ADD CONSTRAINT "triggers_team" FOREIGN KEY ("org_id","team_id") REFERENCES "public"."teams"("org_id","id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "triggers" ADD CONSTRAINT "triggers_owner" FOREIGN KEY ("org_id","owned_by") REFERENCES "public"."members"("org_id","id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "triggers" ADD CONSTRAINT "triggers_credential_setter" FOREIGN KEY ("org_id","credential_set_by") REFERENCES "public"."members"("org_id","id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "triggers" ADD CONSTRAINT "triggers_connection" FOREIGN KEY ("org_id","connection_id") REFERENCES "public"."connections"("org_id","id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "deliveries" ADD CONSTRAINT "deliveries_webhook" FOREIGN KEY ("org_id","webhook_id") REFERENCES "public"."webhooks"("org_id","id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "delivery_attempts" ADD CONSTRAINT "delivery_attempts_delivery" FOREIGN KEY ("org_id","delivery_id") REFERENCES "public"."deliveries"("org_id","id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "webhooks" ADD CONSTRAINT "webhooks_owner" FOREIGN KEY ("org_id","owned_by") REFERENCES "public"."members"("org_id","id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "github_events_due" ON "github_events" USING btree ("org_id","connection_id","due_at");--> statement-breakpoint
CREATE INDEX "github_replies_newest" ON "github_replies" USING btree ("org_id","trigger_id","created_at","run_id");--> statement-breakpoint
CREATE INDEX "github_replies_of_pull_request" ON "github_replies" USING btree ("org_id","trigger_id","repository_id","pull_request");--> statement-breakpoint
CREATE INDEX "github_replies_due" ON "github_replies" USING btree ("org_id","connection_id","due_at") WHERE due_at is not null;--> statement-breakpoint
CREATE UNIQUE INDEX "notices_one_an_approver" ON "notices" USING btree ("org_id","subject_id","member_id") WHERE about = 'approval';--> statement-breakpoint
CREATE INDEX "notices_of_run" ON "notices" USING btree ("org_id","run_id","member_id");--> statement-breakpoint
CREATE INDEX "notices_oldest" ON "notices" USING btree ("org_id","created_at");--> statement-breakpoint
CREATE INDEX "notices_due" ON "notices" USING btree ("org_id","due_at") WHERE due_at is not null;--> statement-breakpoint
CREATE INDEX "receipts_newest" ON "receipts" USING btree ("org_id","trigger_id","created_at","id");--> statement-breakpoint
CREATE INDEX "receipts_ageing" ON "receipts" USING btree ("created_at") WHERE payload is not null or run_id is null;--> statement-breakpoint
CREATE INDEX "triggers_due" ON "triggers" USING btree ("due_at") WHERE due_at is not null;--> statement-breakpoint
CREATE INDEX "deliveries_newest" ON "deliveries" USING btree ("org_id","webhook_id","created_at","id");--> statement-breakpoint
CREATE INDEX "deliveries_by_status" ON "deliveries" USING btree ("org_id","webhook_id","status","created_at","id");--> statement-breakpoint
CREATE INDEX "deliveries_by_type" ON "deliveries" USING btree ("org_id","webhook_id","type","created_at","id");--> statement-breakpoint
CREATE INDEX "deliveries_due" ON "deliveries" USING btree ("org_id","webhook_id","due_at") WHERE due_at is not null;--> statement-breakpoint
ALTER TABLE "runs" ADD CONSTRAINT "runs_trigger" FOREIGN KEY ("org_id","trigger_id") REFERENCES "public"."triggers"("org_id","id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "runs_by_trigger" ON "runs" USING btree ("org_id","trigger_id","created_at","id") WHERE trigger_id is not null;--> statement-breakpoint
CREATE POLICY "tenant" ON "github_apps" AS PERMISSIVE FOR ALL TO public USING ("org_id" = nullif(current_setting('app.org_id', true), '')::uuid) WITH CHECK ("org_id" = nullif(current_setting('app.org_id', true), '')::uuid);--> statement-breakpoint
CREATE POLICY "tenant" ON "github_events" AS PERMISSIVE FOR ALL TO public USING ("org_id" = nullif(current_setting('app.org_id', true), '')::uuid) WITH CHECK ("org_id" = nullif(current_setting('app.org_id', true), '')::uuid);--> statement-breakpoint
CREATE POLICY "tenant" ON "github_replies" AS PERMISSIVE FOR ALL TO public USING ("org_id" = nullif(current_setting('app.org_id', true), '')::uuid) WITH CHECK ("org_id" = nullif(current_setting('app.org_id', true), '')::uuid);--> statement-breakpoint
CREATE POLICY "tenant" ON "github_setups" AS PERMISSIVE FOR ALL TO public USING ("org_id" = nullif(current_setting('app.org_id', true), '')::uuid) WITH CHECK ("org_id" = nullif(current_setting('app.org_id', true), '')::uuid);--> statement-breakpoint
CREATE POLICY "tenant" ON "notices" AS PERMISSIVE FOR ALL TO public USING ("org_id" = nullif(current_setting('app.org_id', true), '')::uuid) WITH CHECK ("org_id" = nullif(current_setting('app.org_id', true), '')::uuid);--> statement-breakpoint
CREATE POLICY "tenant" ON "receipts" AS PERMISSIVE FOR ALL TO public USING ("org_id" = nullif(current_setting('app.org_id', true), '')::uuid) WITH CHECK ("org_id" = nullif(current_setting('app.org_id', true), '')::uuid);--> statement-breakpoint
CREATE POLICY "tenant" ON "triggers" AS PERMISSIVE FOR ALL TO public USING ("org_id" = nullif(current_setting('app.org_id', true), '')::uuid) WITH CHECK ("org_id" = nullif(current_setting('app.org_id', true), '')::uuid);--> statement-breakpoint
CREATE POLICY "tenant" ON "deliveries" AS PERMISSIVE FOR ALL TO public USING ("org_id" = nullif(current_setting('app.org_id', true), '')::uuid) WITH CHECK ("org_id" = nullif(current_setting('app.org_id', true), '')::uuid);--> statement-breakpoint
CREATE POLICY "tenant" ON "delivery_attempts" AS PERMISSIVE FOR ALL TO public USING ("org_id" = nullif(current_setting('app.org_id', true), '')::uuid) WITH CHECK ("org_id" = nullif(current_setting('app.org_id', true), '')::uuid);--> statement-breakpoint
CREATE POLICY "tenant" ON "webhooks" AS PERMISSIVE FOR ALL TO public USING ("org_id" = nullif(current_setting('app.org_id', true), '')::uuid) WITH CHECK ("org_id" = nullif(current_setting('app.org_id', true), '')::uuid);