statechart:
  name: debugger
  description: |
    Controls every session, whatever the target. Events are the user's commands, which carry a
    request, and two from the session's loop: `wake` before a command that ends a wait, and
    `turn` when no command waits. A command that no transition takes is refused.
    The controller sends `changed` after a god event, `travel planned` once nothing stands in the
    way of going back, and the events of `history` when a replay starts, ends or leaves its record.
  root state:
    name: debugger
    parallel states:
      - name: mode
        initial: at rest
        states:
          - name: at rest
            initial: not set up
            transitions:
              - event: travel
                action: controller.plan_travel(event.request)
              - event: travel planned
                target: travelling
              - event: changed
                target: stopping
              - event: reset done
                target: stopping
            states:
              - name: not set up
              - name: paused
                initial: between steps
                transitions:
                  - event: run
                    target: flat out
                    action: controller.begin(event.request)
                  - event: run in real time
                    target: real time
                    action: controller.begin(event.request)
                  - event: small step
                    target: small step
                    action: controller.begin(event.request)
                states:
                  - name: between steps
                  - name: inside a step
                  - name: failed
              - name: stopping
                transitions:
                  - guard: not controller.is_set_up()
                    target: not set up
                    priority: 4
                  - guard: controller.model_finished()
                    target: finished
                    priority: 3
                  - guard: controller.has_failed()
                    target: failed
                    priority: 2
                  - guard: controller.is_inside_step()
                    target: inside a step
                    priority: 1
                  - target: between steps
              - name: finished
          - name: running
            initial: flat out
            on exit: controller.end_run()
            transitions:
              - event: pause
                target: stopping
                action: event.request.answer()
              - event: reset
                target: paused
              - guard: controller.must_stop()
                target: stopping
            states:
              - name: flat out
                transitions:
                  - event: scale
                    target: real time
                    action: event.request.answer(pacer.set_scale)
              - name: real time
                on entry: controller.start_clock()
                transitions:
                  - event: scale
                    action: event.request.answer(controller.rescale)
                  - event: full speed
                    target: flat out
                    action: event.request.answer()
              - name: small step
              - name: travelling

      - name: flow
        initial: idle
        states:
          - name: idle
            transitions:
              - guard: active('running')
                target: computing
          - name: busy
            initial: computing
            transitions:
              - guard: active('at rest')
                target: idle
            states:
              - name: computing
                transitions:
                  - event: turn
                    guard: active('flat out')
                    action: controller.advance()
                  - event: turn
                    guard: active('small step')
                    action: controller.small_step()
                  - event: turn
                    guard: active('travelling')
                    action: controller.travel()
                  - guard: active('real time')
                    target: waiting
              - name: waiting
                transitions:
                  - event: turn
                    guard: controller.is_due()
                    action: controller.advance_to_clock()
                    priority: high
                  - event: turn
                    action: controller.let_time_pass()
                  - event: wake
                    action: controller.let_time_pass()
                  - guard: active('flat out')
                    target: computing

      - name: breakpoints
        transitions:
          - event: add breakpoint
            action: event.request.answer(breakpoints.add)
          - event: delete breakpoint
            action: event.request.answer(breakpoints.delete)
          - event: change breakpoint
            action: event.request.answer(breakpoints.change)
          - event: question
            action: event.request.answer(controller.reply)

      - name: injection
        transitions:
          - event: god event
            guard: not active('travelling')
            action: event.request.answer(controller.intervene)
          - event: inject
            guard: not active('travelling')
            action: event.request.answer(controller.intervene)

      - name: history
        initial: present
        states:
          - name: present
            transitions:
              - event: is past
                target: past
              - event: is diverged
                target: diverged
          - name: past
            transitions:
              - event: is present
                target: present
              - event: is diverged
                target: diverged
          - name: diverged
            transitions:
              - event: is past
                target: past
              - event: is present
                target: present

      - name: reset
        initial: standing by
        states:
          - name: standing by
            transitions:
              - event: reset
                target: resetting
                action: controller.prepare_reset(event.request)
          - name: resetting
            transitions:
              - guard: active('idle')
                target: was reset
                action: controller.reset()
          - name: was reset
            transitions:
              - target: standing by
                action: send('reset done')
