"""From a conversation and its calls to a certified task: what `record` and `import chats` share."""
