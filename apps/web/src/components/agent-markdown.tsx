import { Component, type ReactNode } from "react";
import Markdown from "react-markdown";
import { inertMarkdown } from "../lib/inert-markdown.ts";
import { AgentBlock } from "./agent-text.tsx";

/** Markdown that nests deeply enough overflows the stack, and an agent must not be able to take its run's page down. */
export class AgentMarkdown extends Component<{ children: string }, { failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError(): { failed: boolean } {
    return { failed: true };
  }

  override shouldComponentUpdate({ children }: { children: string }): boolean {
    return children !== this.props.children;
  }

  override render(): ReactNode {
    if (this.state.failed) return <AgentBlock>{this.props.children}</AgentBlock>;
    return (
      <div className="markdown">
        <Markdown rehypePlugins={[inertMarkdown]}>{this.props.children}</Markdown>
      </div>
    );
  }
}
