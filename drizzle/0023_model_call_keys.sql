ALTER TABLE "usage" DROP CONSTRAINT "usage_team";
--> statement-breakpoint
ALTER TABLE "usage" DROP CONSTRAINT "usage_initiator";
--> statement-breakpoint
ALTER TABLE "usage" DROP CONSTRAINT "usage_agent";
--> statement-breakpoint
ALTER TABLE "usage" DROP CONSTRAINT "usage_repository";
--> statement-breakpoint
DROP INDEX "exchanges_prompt";--> statement-breakpoint
DROP INDEX "tool_calls_of_exchange";--> statement-breakpoint
CREATE INDEX "exchanges_by_prompt" ON "exchanges" USING btree ("prompt_digest","org_id");--> statement-breakpoint
CREATE INDEX "tool_calls_by_exchange" ON "tool_calls" USING btree ("exchange_id");