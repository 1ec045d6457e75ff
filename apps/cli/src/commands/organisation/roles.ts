import { type Client, Permission, PERMISSIONS } from "@remit/contracts";
import { type Command, InvalidArgumentError } from "commander";
import { action, changing, listed, type Outcome, said } from "../action.ts";

function parsePermissions(value: string, earlier: Permission[] = []): Permission[] {
  const given = Permission.array().safeParse(value.split(",").map((name) => name.trim()));
  if (given.success) return [...earlier, ...given.data];
  throw new InvalidArgumentError(`The permissions are ${PERMISSIONS.join(", ")}.`);
}

async function list(client: Client): Promise<Outcome> {
  const { items } = await client.call("listRoles", {});
  return listed(items, "There are none.", ["NAME", "KIND", "HOLDERS", "PERMISSIONS"], (role) => [
    role.name,
    role.built_in ? "built in" : "custom",
    String(role.holders),
    role.permissions.join(" "),
  ]);
}

async function save(
  client: Client,
  name: string,
  options: { permission: Permission[]; description?: string },
): Promise<Outcome> {
  const earlier = (await client.call("listRoles", {})).items.find((role) => role.name === name);
  const description = options.description ?? earlier?.description;
  const role = await client.call("saveRole", { name, description, permissions: options.permission });
  return said(role, `The role ${name} gives ${role.permissions.join(", ")}.`);
}

async function remove(client: Client, name: string): Promise<Outcome> {
  return said(await client.call("deleteRole", { name }), `Deleted the role ${name}.`);
}

export function addRoles(program: Command): void {
  const roles = program.command("roles").description("list roles, and write custom ones");
  roles.command("list").description("list the roles with their permissions").action(action(list));
  changing(roles, "save <name>", "create a custom role, or replace its permissions")
    .requiredOption("--permission <names>", "with commas, or repeated", parsePermissions)
    .option("--description <text>", "what it is for")
    .action(action(save));
  changing(roles, "delete <name>", "delete a custom role that nothing uses").action(action(remove));
}
