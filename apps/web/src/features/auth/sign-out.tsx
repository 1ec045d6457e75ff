import type { ReactNode } from "react";
import { Form } from "../../components/form.tsx";
import { postAuth } from "../../lib/api.ts";
import { leaveFor } from "./leave.ts";

export function SignOut(): ReactNode {
  return <Form verb="Sign out" look="plain" submit={() => postAuth("sign-out", {}).then(() => leaveFor("/sign-in"))} />;
}
