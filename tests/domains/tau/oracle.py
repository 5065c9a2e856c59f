"""Runs in tau2's interpreter, with none of our code: `oracle.py JOB OUTPUT`.

It plays the job's episodes on tau2's environment, has tau2's evaluator judge them, and saves results as tau2 does.
"""

import json
import sys
import time
from pathlib import Path

from loguru import logger


def main(job, output):
    from tau2.data_model.message import AssistantMessage, ToolCall, UserMessage
    from tau2.data_model.simulation import Results, SimulationRun
    from tau2.evaluator.evaluator import EvaluationType, evaluate_simulation
    from tau2.registry import registry

    domain, solo = job["domain"], job["solo"]
    tasks = {task.id: task for task in registry.get_tasks_loader(domain)()}
    judged, simulations, started = [], [], time.process_time()
    for number, episode in enumerate(job["episodes"]):
        task, options = tasks[episode["task"]].model_copy(deep=True), {}
        criteria, initial = task.evaluation_criteria, task.initial_state
        # That part needs a hosted judge.
        criteria.reward_basis = [basis for basis in criteria.reward_basis if basis != "NL_ASSERTION"]
        if domain == "banking_knowledge":
            read = {action.arguments.get("agent_tool_name") for action in criteria.actions if "call_" in action.name}
            options = {"retrieval_variant": "no_knowledge", "read_log_allowlist": read - {None}}
        env = registry.get_env_constructor(domain)(solo_mode=solo, **options)
        env.set_state(initial and initial.initialization_data, initial and initial.initialization_actions, [])
        messages = []
        for index, given in enumerate(episode["calls"]):
            call = ToolCall(**{**given, "id": str(index)})
            kind = UserMessage if call.requestor == "user" else AssistantMessage
            messages += [kind(role=call.requestor, tool_calls=[call]), env.get_response(call)]
        times = {"start_time": "", "end_time": "", "duration": 0, "trial": number}
        run = SimulationRun(
            id=str(number), task_id=task.id, termination_reason="agent_stop", messages=messages, **times
        )
        run.reward_info = evaluate_simulation(run, task, EvaluationType.ALL, solo, domain, env_kwargs=options)
        simulations.append(run)
        answers = [[answer.content, answer.error] for answer in messages[1::2]]
        judged.append({**episode, "reward": run.reward_info.reward, "answers": answers})
    seconds = time.process_time() - started
    tools = [tool.openai_schema["function"] for tool in (*env.get_tools(), *env.get_user_tools())]
    found = {"episodes": judged, "seconds": seconds, "policy": env.get_policy(), "tools": tools}
    (output / "judged.json").write_text(json.dumps(found))
    info = {
        "git_commit": "",
        "num_trials": 1,
        "max_steps": 200,
        "max_errors": 10,
        "agent_info": {"implementation": "llm_agent_solo" if solo else "llm_agent"},
        "user_info": {"implementation": "dummy_user" if solo else "user_simulator"},
        "environment_info": env.get_info(),
    }
    results = Results(info=info, tasks=[*tasks.values()], simulations=simulations)
    results.save(output / "file" / "results.json", "json")
    results.save(output / "folder" / "results.json", "dir")


if __name__ == "__main__":
    logger.remove()
    main(json.loads(Path(sys.argv[1]).read_text()), Path(sys.argv[2]))
