statechart:
  name: window
  description: |
    The modes of the debugging window. Events are the user's commands, and the session's reports
    of its own states, which start with `is`. A toolbar button is enabled exactly when an active
    state takes its command.
  root state:
    name: window
    initial: in use
    states:
      - name: in use
        initial: welcome
        transitions:
          - event: quit
            target: closed
        states:
          - name: welcome
            on entry: window.show_welcome()
            transitions:
              - event: open
                target: loading
                action: window.load(event.launch)
          - name: loading
            transitions:
              - event: loaded
                target: debugging
                action: window.adopt(event.loaded)
              - event: not loaded
                target: not opened
                action: window.show_open_error(event.error)
          - name: not opened
            on exit: window.hide_open_error()
            transitions:
              - event: open
                target: loading
                action: window.load(event.launch)
              - event: dismiss
                guard: window.has_session()
                target: debugging
                action: window.resume()
              - event: dismiss
                guard: not window.has_session()
                target: welcome
          - name: debugging
            transitions:
              - event: open
                target: loading
                action: window.load(event.launch)
            parallel states:
              - name: mode
                initial: resetting
                states:
                  - name: known
                    initial: at rest
                    transitions:
                      - event: reset
                        target: resetting
                        action: driver.reset()
                      - event: is between steps
                        target: between steps
                      - event: is inside a step
                        target: inside a step
                      - event: is failed
                        target: failed
                      - event: is finished
                        target: finished
                      - event: is not set up
                        target: not set up
                    states:
                      - name: at rest
                        initial: paused
                        transitions:
                          - event: is flat out
                            target: flat out
                          - event: is real time
                            target: real time
                          - event: is small step
                            target: stepping
                          - event: is travelling
                            target: travelling
                          - event: back
                            guard: driver.has_past()
                            target: travelling
                            action: driver.back()
                          - event: small back
                            guard: driver.has_past() and driver.has_small_steps()
                            target: travelling
                            action: driver.small_back()
                          - event: reverse
                            guard: driver.has_past()
                            target: travelling
                            action: driver.reverse()
                          - event: goto
                            guard: driver.rewinds()
                            target: travelling
                            action: driver.goto(event.step)
                          - event: why
                            guard: driver.rewinds()
                            target: travelling
                            action: driver.why(event.expression)
                          - event: reload
                            guard: driver.rewinds()
                            target: travelling
                            action: driver.reload()
                          - event: replay
                            guard: driver.rewinds()
                            target: travelling
                            action: driver.replay(event.recording)
                          - event: save
                            guard: driver.rewinds()
                            action: window.save(event.path)
                        states:
                          - name: paused
                            initial: between steps
                            transitions:
                              - event: run
                                target: flat out
                                action: driver.start()
                              - event: real time
                                target: real time
                                action: driver.start(window.scale)
                              - event: big step
                                target: stepping
                                action: driver.big_step()
                              - event: small step
                                guard: driver.has_small_steps()
                                target: stepping
                                action: driver.small_step('step')
                              - event: next
                                guard: driver.has_statements()
                                target: stepping
                                action: driver.small_step('next')
                            states:
                              - name: between steps
                              - name: inside a step
                                transitions:
                                  - event: finish
                                    guard: driver.has_statements()
                                    target: stepping
                                    action: driver.small_step('finish')
                              - name: failed
                          - name: finished
                          - name: not set up
                      - name: running
                        initial: flat out
                        transitions:
                          - event: pause
                            target: pausing
                            action: driver.pause()
                        states:
                          - name: flat out
                            transitions:
                              - event: real time
                                target: real time
                                action: driver.change_pace(window.scale)
                          - name: real time
                            transitions:
                              - event: run
                                target: flat out
                                action: driver.change_pace(None)
                              - event: rescale
                                action: driver.change_pace(window.scale)
                          - name: stepping
                          - name: travelling
                      - name: pausing
                  - name: resetting
                    transitions:
                      - event: was reset
                        target: known
                        action: window.report_status()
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
                      - event: is diverged
                        target: diverged
                      - event: is present
                        target: present
                  - name: diverged
                    transitions:
                      - event: is past
                        target: past
                      - event: is present
                        target: present
              - name: target
                initial: answering
                states:
                  - name: answering
                    transitions:
                      - guard: driver.is_silent()
                        target: silent
                  - name: silent
                    transitions:
                      - event: halt
                        action: driver.halt()
                      - guard: not driver.is_silent()
                        target: answering
              - name: files
                initial: as loaded
                states:
                  - name: as loaded
                    transitions:
                      - guard: driver.is_edited()
                        target: edited
                  - name: edited
                    transitions:
                      - guard: not driver.is_edited()
                        target: as loaded
      - name: closed
        type: final
        on entry: window.close()
