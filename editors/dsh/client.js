// The Notes panel, and the answers of the slash commands.
// dsh loads this as one classic script, with no build step and no imports of ours.
// It shows what the engine answers, and every user's text goes into the page as a text node.
window.__ModuleLoader__.load({
  id: 'agent-notes-lsp',
  factory(require) {
    const { createElement: h, useCallback, useEffect, useRef, useState, useSyncExternalStore } = require('react')

    const COMMANDS = ['notes-init', 'notes-verify', 'ci-setup']
    const LANES = ['conversation_todo', 'deferred_work', 'knowledge_candidate', 'lesson_candidate']
    const POST = { method: 'POST', headers: { 'content-type': 'application/json' } }
    const POLL_MS = 5000
    const LOAD_EARLIER_MS = 30_000

    const WORDS = {
      notes: ['Notes', '笔记'],
      hide: ['Close the panel', '关闭面板'],
      conversation_todo: ['To do', '待办'],
      deferred_work: ['Later', '稍后'],
      knowledge_candidate: ['Knowledge', '知识'],
      lesson_candidate: ['Lessons', '经验'],
      setup: ['Choose once where this project keeps its conversation notes.', '请选择本项目保存对话笔记的位置，只需一次。'],
      folder: ['Folder', '文件夹'],
      confirm: ['Use this folder', '使用此文件夹'],
      move: ['Change folder', '更换文件夹'],
      'no-folder': ['The notes’ folder is gone. Restore it, or choose another.', '笔记文件夹已不存在。请恢复它，或另选一个。'],
      stale: ['That note has just been changed elsewhere, so nothing was done. Look at it again.', '这条笔记刚在别处被修改，因此未做任何改动。请重新查看。'],
      gone: ['That note has been deleted.', '这条笔记已被删除。'],
      dismiss: ['Dismiss', '知道了'],
      search: ['Search all lanes', '搜索全部分栏'],
      newest: ['Newest first', '最新在前'],
      oldest: ['Oldest first', '最早在前'],
      write: ['Set something aside…', '先记下来……'],
      add: ['Add', '添加'],
      quote: ['Quote selection', '引用所选文字'],
      unquote: ['Remove the quote', '移除引用'],
      select: ['First select some text within one message.', '请先在一条消息内选择文字。'],
      empty: ['Nothing here.', '暂无笔记。'],
      pin: ['Pin', '置顶'],
      attach: ['Attach', '附加'],
      attached: ['Attached to your next message:', '将随下一条消息发送：'],
      detach: ['Clear', '清除'],
      edit: ['Edit', '编辑'],
      text: ['Note text', '笔记内容'],
      save: ['Save', '保存'],
      cancel: ['Cancel', '取消'],
      close: ['Done', '完成'],
      reopen: ['Reopen', '重新打开'],
      source: ['Source', '回到来源'],
      unseen: ['The page does not show that message. Its text is under the note.', '页面上没有显示这条消息，其内容见笔记下方。'],
      promote: ['Promote', '提升'],
      todo: ['To the backlog', '加入待办清单'],
      work: ['To a work item', '建为工作项'],
      note: ['To a proposed note', '建为提案笔记'],
      user: ['You', '你'],
      assistant: ['Assistant', '助手'],
      delete: ['Delete', '删除'],
      sure: ['Delete for good', '永久删除'],
      readOnly: ['This text can be changed only in its file.', '这段文字只能在文件中修改。'],
      conflict: ['This note changed while you were editing. It now says:', '编辑期间这条笔记已被修改，现在的内容是：'],
      both: ['Keep mine as a new note', '将我的另存为新笔记'],
      mine: ['Replace it with mine', '用我的替换'],
      fork: ['This conversation is a fork. Carry notes over from its parent?', '这是一个分支对话。要带入父对话的笔记吗？'],
      late: ['These quote a message after the fork, and stay with the parent:', '这些笔记引用了分支之后的消息，将留在父对话中：'],
      occupied: ['Where this fork already has notes', '本分支已有笔记时'],
      merge: ['Keep both', '两者都保留'],
      keep: ['Keep only the fork’s', '只保留本分支的'],
      replace: ['Replace the fork’s', '替换本分支的'],
      all: ['Carry all', '全部带入'],
      some: ['Carry chosen', '带入所选'],
      none: ['Carry none', '不带入'],
      running: ['Running…', '正在运行……'],
      unreachable: ['dsh did not answer. Reload the page.', 'dsh 没有响应，请刷新页面。'],
    }

    // System colours follow the colour scheme that dsh sets, so one sheet serves light and dark.
    const STYLE = `
      .an { --line: color-mix(in srgb, CanvasText 16%, Canvas); --soft: color-mix(in srgb, CanvasText 5%, Canvas);
        --dim: color-mix(in srgb, CanvasText 64%, Canvas); --accent: color-mix(in srgb, #3964fe 78%, CanvasText); font-size: 13px; }
      .an button { font: inherit; color: inherit; background: none; border: 1px solid var(--line); border-radius: 14px; padding: 3px 10px; cursor: pointer; }
      .an button:hover { background: var(--soft); }
      .an button:disabled { opacity: .45; cursor: default; }
      .an button:is([aria-pressed=true], [aria-selected=true], [aria-expanded=true], [type=submit]) { color: var(--accent); border-color: currentColor; }
      .an :focus-visible { outline: 2px solid var(--accent); outline-offset: 1px; }
      .an :is(textarea, input:not([type=checkbox]), select) { font: inherit; color: inherit; background: Canvas; box-sizing: border-box;
        width: 100%; min-width: 0; flex: 1 1 auto; border: 1px solid var(--line); border-radius: 8px; padding: 6px 8px; resize: vertical; }
      .an :is(p, h2, blockquote) { margin: 0; font-size: inherit; white-space: pre-wrap; overflow-wrap: anywhere; }
      .an blockquote { color: var(--dim); border-left: 3px solid var(--line); padding-left: 8px; max-height: 10em; overflow: auto; }
      .an [role=alert] { color: color-mix(in srgb, #d92d20 80%, CanvasText); }
      .an-panel { position: fixed; box-sizing: border-box; z-index: 40; overflow: auto; scroll-padding-top: 8em;
        padding: 0 12px 14px; color: CanvasText; background: Canvas; line-height: 1.5; }
      .an-panel > header { position: sticky; top: 0; z-index: 1; padding: 14px 0 4px; background: Canvas; }
      .an-panel > header p { flex: 1 1 0; max-height: 7.5em; overflow: auto; }
      /* The page makes room for the panel: beside it, or in a narrow window above it. */
      body:has(.an-panel:not([hidden])) { box-sizing: border-box; }
      @media (width >= 1000px) {
        .an-panel { inset: 0 0 0 auto; width: 384px; border-left: 1px solid var(--line); }
        body:has(.an-panel:not([hidden])) { padding-right: 384px; }
      }
      @media (width < 1000px) {
        .an-panel { inset: auto 0 0; height: 45dvh; border-top: 1px solid var(--line); }
        body:has(.an-panel:not([hidden])) { padding-bottom: 45dvh; }
      }
      ::highlight(agent-notes) { background: #ffd54f; color: black; }
      .an-stack:not([hidden]), .an-card { display: flex; flex-direction: column; gap: 8px; }
      .an-card { background: var(--soft); border-radius: 10px; padding: 10px; }
      .an-card button { font-size: 12px; padding: 1px 7px; }
      .an-row { display: flex; flex-wrap: wrap; align-items: center; gap: 4px; }
      .an-row > input:not([type=checkbox]) { width: 0; }
      .an-row > :is(h2, p), .an-row > [role=tab] { flex: 1 1 auto; }
      .an-answer { box-sizing: border-box; width: 100%; line-height: 1.5; }
      .an-answer pre { margin: 0; max-height: 20em; overflow: auto; font-size: 12px; white-space: pre-wrap; overflow-wrap: anywhere; }
      .an-dim { color: var(--dim); }`

    const t = key => WORDS[key][document.documentElement.lang.startsWith('zh') ? 1 : 0]
    const button = (key, onClick, props) => h('button', { type: 'button', onClick, ...props }, t(key))
    const row = (...children) => h('div', { className: 'an-row' }, ...children)
    const alert = text => text && h('p', { role: 'alert' }, text)
    const bound = (value, set) => ({ value, onChange: event => set(event.target.value) })
    const toggled = (list, item) => (list.includes(item) ? list.filter(it => it !== item) : [...list, item])

    function form(className, submit, ...children) {
      function onSubmit(event) {
        event.preventDefault()
        submit()
      }
      const onKeyDown = event => {
        if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) event.currentTarget.requestSubmit()
      }
      return h('form', { className, onSubmit, onKeyDown }, ...children)
    }

    function watchLanguage(changed) {
      const observer = new MutationObserver(changed)
      observer.observe(document.documentElement, { attributeFilter: ['lang'] })
      return () => observer.disconnect()
    }

    /** State that only this browser keeps. */
    function useStored(key, initial) {
      const [value, setValue] = useState(() => JSON.parse(localStorage.getItem(`agent-notes.${key}`)) ?? initial)
      useEffect(() => localStorage.setItem(`agent-notes.${key}`, JSON.stringify(value)), [key, value])
      return [value, setValue]
    }

    // Drafts outlive the panel, which dsh removes on a change of conversation. Each tab has its own.
    const drafts = { kept: new Map(), watchers: new Set() }

    function watchDrafts(changed) {
      drafts.watchers.add(changed)
      return () => drafts.watchers.delete(changed)
    }

    /** Gives the draft, and a function that changes it and works even after the panel is gone. */
    function useDraft(name, initial) {
      const key = `agent-notes.${name}`
      if (!drafts.kept.has(key)) drafts.kept.set(key, JSON.parse(sessionStorage.getItem(key)) ?? initial)
      function update(change) {
        drafts.kept.set(key, change(drafts.kept.get(key)))
        drafts.watchers.forEach(changed => changed())
        try {
          sessionStorage.setItem(key, JSON.stringify(drafts.kept.get(key)))
        } catch {
          sessionStorage.removeItem(key) // It is too large, and lasts until the page is reloaded.
        }
      }
      return [useSyncExternalStore(watchDrafts, () => drafts.kept.get(key)), update]
    }

    // All that is known of dsh's private markup. It marks each row with a message's id, or with a reply's `turn:step`.
    const ROW = '[data-chat-anchor-key]'
    const LOAD_EARLIER = '[class*=_older] > button'
    const NOT_SAID = `.md-code-block > :not(pre, :has(pre)), button:not(:is(p, li, td, th, code) *), .katex-mathml, style, svg,
      .sr-only, [class*=_timeStart], [class*=_timeEnd], [class*=_stopped], [class*=_referenceSummary]`
    const ATTRIBUTES = ['alt', 'class', 'data-footnotes', 'data-variant', 'href', 'src', 'start']
    function sourceOf(element) {
      if (element.matches('.katex')) return element.querySelector('annotation')?.textContent
      return element.matches('[data-ref-chip]') ? element.title : undefined
    }
    const messageOf = element => /^\d+:(?:input-message|assistant-step)(.+)$/.exec(element.dataset.chatAnchorKey)?.[1]
    const messageRows = () => [...document.querySelectorAll(ROW)].filter(messageOf)

    /**
     * A message as the engine's `quoting.Node`, without dsh's own labels. An unselected element gives only its text.
     * Its text nodes are added to `texts`, where the engine's answer can name them.
     */
    function outline(node, range, texts = []) {
      const isSelected = range.intersectsNode(node)
      if (node instanceof Text) {
        const start = node === range.startContainer ? range.startOffset : 0
        const end = node === range.endContainer ? range.endOffset : node.length
        const keepsSpaces = !/^(?:normal|nowrap)$/.test(getComputedStyle(node.parentElement).whiteSpace)
        return { text: node.data, number: texts.push(node) - 1, keeps_spaces: keepsSpaces, ...(isSelected && { start, end }) }
      }
      if (!(node instanceof Element) || node.matches(NOT_SAID)) return undefined
      const { display } = getComputedStyle(node)
      if (display === 'none') return undefined
      return {
        tag: node.localName,
        attributes: Object.fromEntries(ATTRIBUTES.filter(it => node.hasAttribute(it)).map(it => [it, node.getAttribute(it)])),
        children: isSelected ? [...node.childNodes].flatMap(child => outline(child, range, texts) ?? []) : [{ text: node.textContent }],
        is_block: !/^(?:inline|contents)/.test(display),
        is_selected: isSelected,
        is_checked: node.checked,
        source: sourceOf(node),
      }
    }

    /** The last range that was selected outside the panel. Moving into the panel does not lose it. */
    function useSelection() {
      const last = useRef()
      useEffect(() => {
        function changed() {
          const selection = getSelection()
          const start = selection.anchorNode?.closest ? selection.anchorNode : selection.anchorNode?.parentElement
          if (document.activeElement?.closest('.an') && !start?.closest(ROW)) return
          // Some browsers give several ranges for a selection that passes over a button.
          const count = selection.rangeCount
          last.current = count ? selection.getRangeAt(0).cloneRange() : undefined
          last.current?.setEnd(selection.getRangeAt(count - 1).endContainer, selection.getRangeAt(count - 1).endOffset)
        }
        document.addEventListener('selectionchange', changed)
        return () => document.removeEventListener('selectionchange', changed)
      }, [])
      return last
    }

    /** Where the quoted words first stand in a message. */
    async function rangeOf(quote, message, ask) {
      const [range, texts] = [new Range(), []]
      range.selectNodeContents(message)
      const { start, end } = (await ask('panel-locate', { quote, message: outline(message, range, texts) })).data ?? {}
      // A reply that is still being written may have changed meanwhile.
      if (!start || [start, end].some(([number, offset]) => !texts[number].isConnected || offset > texts[number].length)) return undefined
      range.setStart(texts[start[0]], start[1])
      range.setEnd(texts[end[0]], end[1])
      return range
    }

    /** Presses "Load earlier", and tells whether that brought anything. */
    async function loadEarlier() {
      const [more, first] = [document.querySelector(LOAD_EARLIER), document.querySelector(ROW)]
      if (!more) return false
      const hasGrown = () => document.querySelector(ROW) !== first
      let [wasBusy, observer, timer] = [more.disabled]
      await new Promise(resolve => {
        observer = new MutationObserver(() => {
          if (hasGrown() || !more.isConnected || (wasBusy && !more.disabled)) resolve()
          wasBusy ||= more.disabled
        })
        observer.observe(document.body, { subtree: true, childList: true, attributeFilter: ['disabled'] })
        timer = setTimeout(resolve, LOAD_EARLIER_MS)
        more.click()
      })
      observer.disconnect()
      clearTimeout(timer)
      return hasGrown()
    }

    const unmark = () => CSS.highlights?.delete('agent-notes')

    /** Brings the quoted words on screen and marks them. It tells whether the page has their message. */
    async function reveal({ message_id: id, step, snapshot }, isWanted, ask) {
      const find = () => messageRows().find(it => [id, step].includes(messageOf(it)))
      while (isWanted() && !find() && (await loadEarlier()));
      // dsh first restores its own scroll position.
      for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame)
      const found = isWanted() && find()
      if (!found) return false
      const range = await rangeOf(snapshot ?? '', found, ask)
      if (!isWanted()) return false
      unmark()
      if (range) CSS.highlights?.set('agent-notes', new Highlight(range))
      for (let box = range?.startContainer.parentElement ?? found; box; box = box.parentElement) {
        if (!/auto|scroll/.test(getComputedStyle(box).overflowY)) continue
        const [words, frame] = [(range ?? found).getClientRects()[0], box.getBoundingClientRect()]
        if (!words) break
        const left = words.left < frame.left || words.left > frame.right - 40 ? words.left - frame.left - 40 : 0
        box.scrollBy({ top: words.top - frame.top - box.clientHeight / 4, left, behavior: 'instant' })
      }
      found.animate([{ background: '#3964fe44' }, { background: 'transparent' }], 2500)
      return true
    }

    /** The engine words its refusals for a model, with keys and versions. The usual ones have words of the panel's. */
    const complaint = ({ text, data }) => (['stale', 'gone', 'no-folder'].includes(data?.code) ? t(data.code) : text)

    /** The conversation's notes, kept fresh while the panel is open, and `act` to change them. */
    function useLanes(session, search, isOpen, { isRunning, sent }) {
      const [state, setState] = useState()
      const [attached, setAttached] = useState([])
      const [notice, setNotice] = useState()
      const turns = useRef({ asked: 0, shown: 0, attaching: 0, search }).current
      const underWay = useRef(new Set())
      const setError = text => setNotice(text ? { role: 'alert', text } : undefined)
      turns.search = search
      const ask = useCallback(
        async (request, args) => {
          const answer = await fetch('/api/agent-notes', { ...POST, body: JSON.stringify({ session, request, args }) })
            .then(response => response.json())
            .catch(() => ({ ok: false, text: t('unreachable') }))
          if (answer.attached && !turns.attaching) setAttached(answer.attached)
          return answer
        },
        [session],
      )
      const load = useCallback(async () => {
        const turn = ++turns.asked
        const answer = await ask('panel-state', { search: turns.search })
        if (turn < turns.shown) return
        turns.shown = turn
        const trouble = !answer.ok && answer.data?.code !== 'setup' && complaint(answer)
        setState(before => ({ ...(answer.data ?? before), trouble }))
      }, [ask])
      useEffect(() => {
        const first = setTimeout(load, search ? 200 : 0)
        const later = isOpen && setInterval(() => document.hidden || load(), POLL_MS)
        return () => {
          clearTimeout(first)
          clearInterval(later)
        }
      }, [load, search, isOpen, isOpen && isRunning])
      // A message takes the attached notes with it, and gives them back if it is taken out of the queue.
      useEffect(() => void (isOpen && ask('panel-attached')), [ask, sent])

      /** Shown at once, so that the next click starts from this one. */
      async function attach({ add = [], remove = [] }) {
        setAttached(now => [...now.filter(key => !remove.includes(key)), ...add])
        turns.attaching++
        const answer = await ask('panel-attached', { add, remove })
        if (!--turns.attaching && answer.attached) setAttached(answer.attached)
        if (!answer.ok) setError(answer.text)
      }

      /** The same change is not sent again while it is under way, so that a double click adds one note. */
      async function act(request, args, explain = complaint) {
        const change = JSON.stringify([request, args])
        if (underWay.current.has(change)) return { ok: false }
        underWay.current.add(change)
        setNotice(undefined)
        const answer = await ask(request, args)
        if (!answer.ok) setError(explain(answer))
        await load()
        underWay.current.delete(change)
        return answer
      }

      /** Earlier releases kept pins in the browser. */
      async function handOverPins(keys) {
        const place = `agent-notes.pins.${session}`
        const pins = (JSON.parse(localStorage.getItem(place)) ?? []).filter(key => keys.includes(key))
        for (const key of pins) if (!(await act('panel-pin', { key, pinned: true })).ok) return
        localStorage.removeItem(place)
      }
      useEffect(() => void (state?.keys && handOverPins(state.keys)), [Boolean(state?.keys)])
      return { state, attached, attach, notice, setNotice, setError, ask, act }
    }

    function Setup({ suggested, isFirst, done, act }) {
      const [folder, setFolder] = useState(suggested)
      return form('an-stack', async () => (await act('panel-folder', { folder })).ok && done(),
        isFirst && h('p', null, t('setup')),
        h('input', { 'aria-label': t('folder'), required: true, ...bound(folder, setFolder) }),
        row(h('button', { type: 'submit' }, t('confirm'))))
    }

    /** Whatever has become of the folder, another can be chosen. */
    function Folder({ state: { code, folder, suggested }, act }) {
      const [isMoving, setMoving] = useState(false)
      const isNeeded = code === 'setup' || code === 'no-folder'
      return h('div', { className: 'an-stack' },
        !isNeeded && row(button('move', () => setMoving(!isMoving), { title: folder, 'aria-expanded': isMoving })),
        (isNeeded || isMoving) &&
          h(Setup, { suggested: suggested ?? folder ?? '', isFirst: code === 'setup', done: () => setMoving(false), act }))
    }

    function Carry({ fork, act, setNotice }) {
      const offers = fork.offers.filter(it => it.eligible)
      const [chosen, setChosen] = useState([])
      const [conflict, setConflict] = useState('merge')
      const late = fork.offers.filter(it => it.left_behind).map(it => `${t(it.lane)} ${it.left_behind}`)
      const carry = lanes => async () => {
        const answer = await act('panel-carry', { lanes, conflict, version: fork.version })
        if (answer.data?.advice?.length) setNotice({ role: 'status', text: answer.text })
      }
      return h('section', { className: 'an-card' },
        h('p', null, t('fork')),
        ...offers.map(({ lane, eligible }) => h('label', null,
          h('input', { type: 'checkbox', checked: chosen.includes(lane), onChange: () => setChosen(toggled(chosen, lane)) }),
          ` ${t(lane)} (${eligible})`)),
        late.length > 0 && h('p', null, `${t('late')} ${late.join(', ')}`),
        offers.some(it => it.occupied) && h('label', null, t('occupied'),
          h('select', bound(conflict, setConflict),
            ...['merge', 'keep', 'replace'].map(value => h('option', { value }, t(value))))),
        row(button('all', carry(LANES)), button('some', carry(chosen), { disabled: !chosen.length }), button('none', carry([]))))
    }

    function Tabs({ lane, choose, notes }) {
      function onKeyDown(event) {
        const step = { ArrowRight: 1, ArrowLeft: LANES.length - 1 }[event.key]
        if (!step) return
        const next = (LANES.indexOf(lane) + step) % LANES.length
        choose(LANES[next])
        event.currentTarget.children[next].focus()
      }
      return h('div', { className: 'an-row', role: 'tablist', onKeyDown }, ...LANES.map(name =>
        h('button', { role: 'tab', 'aria-selected': name === lane, tabIndex: name === lane ? 0 : -1, onClick: () => choose(name) },
          `${t(name)} ${notes.filter(it => it.lane === name).length}`)))
    }

    function Composer({ session, lane, selection, added, ask, act, setError }) {
      const [{ text, quoted }, update] = useDraft(`draft.${session}`, { text: '' })
      const set = part => update(now => ({ ...now, ...part }))
      const [field, quoting] = [useRef(), useRef()]
      async function add() {
        // A quote that the engine is still working out belongs to this note.
        const cited = (await quoting.current) ?? quoted
        if (!text.trim() && !cited) return
        const answer = await act(cited ? 'panel-quote' : 'lanes-add', { lane, text, ...cited })
        if (!answer.ok) return
        update(now => ({ text: now.text === text ? '' : now.text, quoted: now.quoted === cited ? undefined : now.quoted }))
        added()
      }
      function quote() {
        const range = selection.current
        const touched = range ? messageRows().filter(it => range.intersectsNode(it)) : []
        const messages = Object.fromEntries(touched.map(it => [messageOf(it), outline(it, range)]))
        field.current.focus()
        quoting.current = ask('panel-selection', { messages }).then(answer => {
          const quoted = answer.data?.quoted ?? undefined
          setError(quoted ? '' : answer.ok ? t('select') : complaint(answer))
          set({ quoted })
          quoting.current = undefined
          return quoted
        })
      }
      return form('an-stack', add,
        quoted && h('blockquote', null, quoted.quote),
        h('textarea', { ref: field, rows: 2, 'aria-label': t('write'), placeholder: t('write'), ...bound(text, text => set({ text })) }),
        row(h('button', { type: 'submit' }, t('add')), quoted ? button('unquote', () => set({ quoted: undefined })) : button('quote', quote)))
    }

    /** `opened` is the note as it was when editing began. The draft stays until it is saved or cancelled. */
    function Editor({ opened, text, setText, done, act }) {
      const [theirs, setTheirs] = useState()
      const [hasFailed, setFailed] = useState(false)
      const conflict = useRef()
      useEffect(() => void conflict.current?.scrollIntoView({ block: 'nearest' }), [theirs])
      async function save(seen) {
        const isStale = answer => answer.data?.code === 'stale'
        const request = { key: opened.key, text, version: seen.note_version }
        const answer = await act('lanes-edit', request, failure => !isStale(failure) && complaint(failure))
        if (answer.ok) return done({ saved: answer.data.note })
        setTheirs(isStale(answer) ? answer.data.note : undefined)
        setFailed(Boolean(answer.text))
      }
      async function keepBoth() {
        const answer = await act('panel-keep', { note: opened, text })
        if (answer.ok) done({ saved: answer.data.note })
      }
      return form('an-card', () => save(opened),
        theirs && h('div', { ref: conflict, className: 'an-stack' }, alert(t('conflict')), h('blockquote', null, theirs.text)),
        h('textarea', { autoFocus: true, rows: 4, 'aria-label': t('text'), ...bound(text, setText) }),
        row(
          hasFailed && button('both', keepBoth),
          theirs ? button('mine', () => save(theirs)) : h('button', { type: 'submit' }, t('save')),
          button('cancel', () => done({}))))
    }

    function Source({ source: { before, message, after } }) {
      const said = tag => it => h(tag, null, h('b', null, `${t(it.role)}: `), it.text)
      return h('div', { className: 'an-stack', role: 'group', 'aria-label': t('source') },
        ...before.map(said('blockquote')), said('p')(message), ...after.map(said('blockquote')))
    }

    function Note({ note, showLane, edit, state, attached, attach, ask, act, setError, setNotice }) {
      const { key, note_version: version, closed, pinned } = note
      const [asking, setAsking] = useState()
      const [source, setSource] = useState()
      const card = useRef()
      const isAttached = attached.includes(key)
      const destinations = (!closed && state.promotes_to?.[note.lane]) || []
      async function showSource() {
        setSource(undefined)
        if (source) return unmark()
        const answer = await ask('panel-source', { key })
        setError(answer.ok ? '' : complaint(answer))
        if (!answer.ok) return
        setSource(answer.data)
        const isWanted = () => Boolean(card.current)
        if (answer.data.here && !(await reveal(answer.data, isWanted, ask)) && isWanted()) setError(t('unseen'))
      }
      async function promote(to) {
        const answer = await act('panel-promote', { key, to })
        if (!answer.ok) return
        setNotice({ role: 'status', text: answer.text })
        setAsking(undefined)
      }
      const opens = name => (asking === name ? button('cancel', () => setAsking(undefined)) : button(name, () => setAsking(name)))
      const actions = () => row(
        button('pin', () => act('panel-pin', { key, pinned: !pinned }), { 'aria-pressed': pinned }),
        button('attach', () => attach({ [isAttached ? 'remove' : 'add']: [key] }), { 'aria-pressed': isAttached }),
        note.snapshot && button('source', showSource, { 'aria-expanded': Boolean(source) }),
        button('edit', edit),
        button(closed ? 'reopen' : 'close', () => act('lanes-close', { key, version, reopen: closed })),
        destinations.length > 0 && opens('promote'),
        opens('delete'),
        asking === 'delete' && button('sure', () => act('panel-delete', { key, version })),
        ...(asking === 'promote' ? destinations.map(to => button(to, () => promote(to))) : []))
      return h('article', { ref: card, className: 'an-card' },
        showLane && h('p', { className: 'an-dim' }, t(note.lane)),
        note.snapshot && h('blockquote', null, note.snapshot),
        note.text && h('p', { className: closed ? 'an-dim' : undefined }, note.text),
        key ? actions() : h('p', { className: 'an-dim' }, t('readOnly')),
        source && h(Source, { source }))
    }

    function Lanes({ session, search, setSearch, selection, lanes }) {
      const { state: { notes, fork }, attached } = lanes
      const [lane, setLane] = useStored('lane', LANES[0])
      const [newestFirst, setNewestFirst] = useStored('newest-first', true)
      const [edits, updateEdits] = useDraft(`edits.${session}`, [])
      const [saved, setSaved] = useState()
      function choose(name) {
        setLane(name)
        setSearch('')
      }
      const inView = notes.filter(it => search || it.lane === lane)
      // What was just saved is shown, even if the search or the tab would leave it out.
      useEffect(() => void (saved && !inView.some(it => it.key === saved.key) && choose(saved.lane)), [saved])
      const listed = inView.filter(note => !edits.some(it => it.opened.key === note.key))
      if (newestFirst) listed.reverse()
      listed.sort((a, b) => b.pinned - a.pinned)
      function editor({ opened, text }) {
        const isOwn = it => it.opened.key === opened.key
        function done({ saved }) {
          // Words that were typed while it was being saved are still a draft.
          const rest = it => (saved && it.text !== text ? [{ opened: saved, text: it.text }] : [])
          updateEdits(now => now.flatMap(it => (isOwn(it) ? rest(it) : [it])))
          setSaved(saved)
        }
        const setText = text => updateEdits(now => now.map(it => (isOwn(it) ? { ...it, text } : it)))
        return h(Editor, { key: `${opened.key} ${opened.note_version}`, opened, text, setText, done, ...lanes })
      }
      return h('div', { className: 'an-stack' },
        fork && h(Carry, { fork, ...lanes }),
        h(Tabs, { lane, choose, notes }),
        h(Composer, { session, lane, selection, added: () => setSearch(''), ...lanes }),
        row(
          h('input', { type: 'search', 'aria-label': t('search'), placeholder: t('search'), ...bound(search, setSearch) }),
          button(newestFirst ? 'newest' : 'oldest', () => setNewestFirst(!newestFirst))),
        attached.length > 0 && row(
          h('p', { role: 'status' }, `${t('attached')} ${attached.length}`),
          button('detach', () => lanes.attach({ remove: attached }))),
        // Edits stand apart from the list, so that no search, tab or deletion can take one away.
        edits.map(editor),
        listed.map((note, index) => h(Note, {
          key: note.key ?? index, note, showLane: Boolean(search),
          edit: () => updateEdits(now => [...now, { opened: note, text: note.text }]), ...lanes,
        })),
        !listed.length && !edits.length && h('p', { className: 'an-dim' }, t('empty')))
    }

    function Notes({ session, useSession }) {
      useSyncExternalStore(watchLanguage, () => document.documentElement.lang)
      const [isOpen, setOpen] = useState(false)
      const [search, setSearch] = useState('')
      const [opener, panel, selection] = [useRef(), useRef(), useSelection()]
      const isRunning = useSession?.(it => it.running)
      const sent = useSession?.(it => `${it.running} ${it.queue?.length}`)
      const lanes = useLanes(session, search, isOpen, { isRunning, sent })
      const { state, notice } = lanes
      useEffect(() => void (isOpen ? panel.current.focus() : unmark()), [isOpen])
      function hide() {
        setOpen(false)
        opener.current.focus()
      }
      function onKeyDown(event) {
        if (event.key !== 'Escape' || event.nativeEvent.isComposing) return
        event.stopPropagation()
        hide()
      }
      return h('div', { className: 'an' },
        h('style', null, STYLE),
        h('button', { ref: opener, 'aria-expanded': isOpen, onClick: () => setOpen(!isOpen) },
          t('notes'), state?.fork && h('span', { title: t('fork') }, ' •')),
        h('aside', { ref: panel, className: 'an-panel an-stack', hidden: !isOpen, tabIndex: -1, 'aria-label': t('notes'), onKeyDown },
          // It stays in view however far the list is scrolled, and so does what went wrong.
          h('header', { className: 'an-stack' },
            row(h('h2', null, t('notes')), h('button', { 'aria-label': t('hide'), onClick: hide }, '✕')),
            state?.trouble && row(alert(state.trouble)),
            notice && notice.text !== state?.trouble &&
              row(h('p', { role: notice.role }, notice.text), button('dismiss', () => lanes.setNotice(undefined)))),
          state?.notes && h(Lanes, { session, search, setSearch, selection, lanes }),
          state && h(Folder, lanes)))
    }

    /** dsh's own row shows as much of an answer as fits on one line, and opens only if there is a second. */
    function Answer({ node: { name, outcome } }) {
      const [verdict, ...details] = (outcome?.text ?? t('running')).split('\n')
      return h('section', { className: 'an an-card an-answer', 'aria-label': `/${name}` },
        h('style', null, STYLE),
        h('p', { className: 'an-dim' }, `/${name}`),
        h('p', { role: outcome?.kind === 'error' ? 'alert' : 'status' }, verdict),
        details.length > 0 && h('pre', { tabIndex: 0 }, details.join('\n')))
    }

    /** dsh draws no chat until the first message, so until then the last answer stands above the input. */
    function firstAnswer(ctx) {
      const answers = new Map()
      const watchers = new Set()
      ctx.on('command/executed', (sessionId, name, outcome) => {
        if (!COMMANDS.includes(name)) return
        answers.set(sessionId, { name, outcome })
        watchers.forEach(changed => changed())
      })
      function watch(changed) {
        watchers.add(changed)
        return () => watchers.delete(changed)
      }
      return function FirstAnswer({ sessionId, session }) {
        const node = useSyncExternalStore(watch, () => answers.get(sessionId))
        return node && session.blank ? h(Answer, { node }) : null
      }
    }

    return {
      inject: ['slots'],
      apply(ctx) {
        const fill = (name, place, view) => ctx.slots.inject(name, () => ctx.slots.register({ name, ...place }, view))
        const Button = ({ sessionId, useSession }) => h(Notes, { key: sessionId, session: sessionId, useSession })
        fill('conversation.session.header.utilities', { id: 'agent-notes', order: 50 }, Button)
        fill('conversation.input.dock', { id: 'agent-notes', order: 50 }, firstAnswer(ctx))
        for (const key of COMMANDS) fill('conversation.chat.commandview', { key }, Answer)
      },
    }
  },
})
