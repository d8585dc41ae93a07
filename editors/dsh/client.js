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
      user: ['You', '你'],
      assistant: ['Assistant', '助手'],
      delete: ['Delete', '删除'],
      sure: ['Delete for good', '永久删除'],
      readOnly: ['This text can be changed only in its file.', '这段文字只能在文件中修改。'],
      conflict: ['This note changed while you were editing. It now says:', '编辑期间这条笔记已被修改，现在的内容是：'],
      both: ['Keep mine as a new note', '将我的另存为新笔记'],
      mine: ['Replace it with mine', '用我的替换'],
      fork: ['This conversation is a fork. Carry notes over from its parent?', '这是一个分支对话。要带入父对话的笔记吗？'],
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
      .an-panel { position: fixed; inset: 0 0 0 auto; width: min(384px, 100vw); box-sizing: border-box; z-index: 40; overflow: auto;
        padding: 14px 12px; color: CanvasText; background: Canvas; border-left: 1px solid var(--line); line-height: 1.5; }
      @media (min-width: 1000px) { body:has(.an-panel:not([hidden])) { box-sizing: border-box; padding-right: 384px; } }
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

    // dsh marks each row of the chat with a message's id, or with a reply's `turn:step`.
    const messageOf = element => /^\d+:(?:input-message|assistant-step)(.+)$/.exec(element?.dataset.chatAnchorKey)?.[1]
    const rowOf = node => (node?.closest ? node : node?.parentElement)?.closest('[data-chat-anchor-key]')

    /** The last selection within one message. Moving into the panel does not lose it. */
    function useSelection() {
      const last = useRef()
      useEffect(() => {
        function changed() {
          const selection = getSelection()
          if (document.activeElement?.closest('.an') && !rowOf(selection.anchorNode)) return
          const message = rowOf(selection.anchorNode) === rowOf(selection.focusNode) && messageOf(rowOf(selection.anchorNode))
          last.current = message && `${selection}`.trim() ? { message, quote: `${selection}`.trim() } : undefined
        }
        document.addEventListener('selectionchange', changed)
        return () => document.removeEventListener('selectionchange', changed)
      }, [])
      return last
    }

    function reveal({ message_id: id, step }) {
      const found = [...document.querySelectorAll('[data-chat-anchor-key]')].find(it => [id, step].includes(messageOf(it)))
      found?.scrollIntoView({ block: 'center' })
      found?.animate([{ background: '#3964fe44' }, { background: 'transparent' }], 2500)
    }

    /** The conversation's notes, kept fresh while the panel is open, and `act` to change them. */
    function useLanes(session, search, isOpen) {
      const [state, setState] = useState()
      const [error, setError] = useState('')
      const latest = useRef(0)
      const underWay = useRef(new Set())
      const ask = useCallback(
        (request, args) =>
          fetch('/api/agent-notes', { ...POST, body: JSON.stringify({ session, request, args }) })
            .then(response => response.json())
            .catch(() => ({ ok: false, text: t('unreachable') })),
        [session],
      )
      const load = useCallback(async () => {
        const turn = ++latest.current
        const answer = await ask('panel-state', { search })
        if (turn !== latest.current) return
        const { data, text, attached = [] } = answer
        setState(before => ({ ...(data ?? before), attached, trouble: !data && text }))
      }, [ask, search])
      useEffect(() => {
        const first = setTimeout(load, search ? 200 : 0)
        const later = isOpen && setInterval(() => document.hidden || load(), POLL_MS)
        return () => {
          clearTimeout(first)
          clearInterval(later)
        }
      }, [load, isOpen])

      /** The same change is not sent again while it is under way, so that a double click adds one note. */
      async function act(request, args) {
        const change = JSON.stringify([request, args])
        if (underWay.current.has(change)) return { ok: false }
        underWay.current.add(change)
        const answer = await ask(request, args)
        setError(answer.ok ? '' : answer.text)
        await load()
        underWay.current.delete(change)
        return answer
      }
      return { state, error, setError, ask, act }
    }

    function Setup({ suggested, act }) {
      const [folder, setFolder] = useState(suggested)
      return form('an-stack', () => act('panel-folder', { folder }),
        h('p', null, t('setup')),
        h('input', { 'aria-label': t('folder'), required: true, ...bound(folder, setFolder) }),
        row(h('button', { type: 'submit' }, t('confirm'))))
    }

    function Carry({ fork, act }) {
      const offers = fork.offers.filter(it => it.eligible)
      const [chosen, setChosen] = useState([])
      const [conflict, setConflict] = useState('merge')
      const carry = lanes => () => act('panel-carry', { lanes, conflict, version: fork.version })
      return h('section', { className: 'an-card' },
        h('p', null, t('fork')),
        ...offers.map(({ lane, eligible }) => h('label', null,
          h('input', { type: 'checkbox', checked: chosen.includes(lane), onChange: () => setChosen(toggled(chosen, lane)) }),
          ` ${t(lane)} (${eligible})`)),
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

    function Composer({ lane, selection, act, setError }) {
      const [text, setText] = useState('')
      const [quoted, setQuoted] = useState()
      const field = useRef()
      async function add() {
        if (!text.trim() && !quoted) return
        const answer = await act(quoted ? 'panel-quote' : 'lanes-add', { lane, text, ...quoted })
        if (!answer.ok) return
        setText(now => (now === text ? '' : now))
        setQuoted(now => (now === quoted ? undefined : now))
      }
      function quote() {
        setError(selection.current ? '' : t('select'))
        setQuoted(selection.current)
        field.current.focus()
      }
      return form('an-stack', add,
        quoted && h('blockquote', null, quoted.quote),
        h('textarea', { ref: field, rows: 2, 'aria-label': t('write'), placeholder: t('write'), ...bound(text, setText) }),
        row(h('button', { type: 'submit' }, t('add')), quoted ? button('unquote', () => setQuoted(undefined)) : button('quote', quote)))
    }

    /** `opened` is the note as it was when editing began. The draft stays until it is saved or cancelled. */
    function Editor({ opened, done, act, setError }) {
      const [text, setText] = useState(opened.text)
      const [theirs, setTheirs] = useState()
      const [hasFailed, setFailed] = useState(false)
      async function save({ version, text: seen } = opened) {
        const answer = await act('lanes-edit', { key: opened.key, text, version })
        if (answer.ok) return done()
        const current = answer.data?.code === 'stale' ? answer.data.note : undefined
        // A version is the whole lane's, so it may be only another note that has changed.
        if (current?.text === seen) return save(current)
        if (current) setError('')
        setTheirs(current)
        setFailed(Boolean(answer.text))
      }
      const keepBoth = async () => (await act('lanes-add', { lane: opened.lane, text })).ok && done()
      return form('an-card', () => save(),
        theirs && alert(t('conflict')),
        theirs && h('blockquote', null, theirs.text),
        h('textarea', { autoFocus: true, rows: 4, 'aria-label': t('text'), ...bound(text, setText) }),
        row(
          hasFailed && button('both', keepBoth),
          theirs ? button('mine', () => save(theirs)) : h('button', { type: 'submit' }, t('save')),
          button('cancel', done)))
    }

    function Source({ answer: { ok, text, data } }) {
      const said = tag => it => h(tag, null, h('b', null, `${t(it.role)}: `), it.text)
      if (!ok) return alert(text)
      return h('div', { className: 'an-stack', role: 'group', 'aria-label': t('source') },
        ...data.before.map(said('blockquote')), said('p')(data.message), ...data.after.map(said('blockquote')))
    }

    function Note({ note, showLane, isPinned, pin, attached, edit, ask, act }) {
      const { key, version, closed } = note
      const [isDeleting, setDeleting] = useState(false)
      const [source, setSource] = useState()
      async function showSource() {
        const answer = source ? undefined : await ask('panel-source', { key })
        setSource(answer)
        if (answer?.ok && answer.data.here) reveal(answer.data)
      }
      const actions = () => row(
        button('pin', pin, { 'aria-pressed': isPinned }),
        button('attach', () => act('panel-attach', { keys: toggled(attached, key) }), { 'aria-pressed': attached.includes(key) }),
        note.snapshot && button('source', showSource, { 'aria-expanded': Boolean(source) }),
        button('edit', edit),
        button(closed ? 'reopen' : 'close', () => act('lanes-close', { key, version, reopen: closed })),
        button(isDeleting ? 'cancel' : 'delete', () => setDeleting(!isDeleting)),
        isDeleting && button('sure', () => act('panel-delete', { key, version })))
      return h('article', { className: 'an-card' },
        showLane && h('p', { className: 'an-dim' }, t(note.lane)),
        note.snapshot && h('blockquote', null, note.snapshot),
        note.text && h('p', { className: closed ? 'an-dim' : undefined }, note.text),
        key ? actions() : h('p', { className: 'an-dim' }, t('readOnly')),
        source && h(Source, { answer: source }))
    }

    function Lanes({ session, search, setSearch, selection, lanes }) {
      const { notes, fork, attached } = lanes.state
      const [lane, setLane] = useStored('lane', LANES[0])
      const [newestFirst, setNewestFirst] = useStored('newest-first', true)
      const [pins, setPins] = useStored(`pins.${session}`, [])
      const [drafts, setDrafts] = useState([])
      function choose(name) {
        setLane(name)
        setSearch('')
      }
      const isDraft = note => drafts.some(it => it.key === note.key)
      const listed = notes.filter(it => (search || it.lane === lane) && !isDraft(it))
      if (newestFirst) listed.reverse()
      listed.sort((a, b) => pins.includes(b.key) - pins.includes(a.key))
      return h('div', { className: 'an-stack' },
        fork && h(Carry, { fork, ...lanes }),
        h(Tabs, { lane, choose, notes }),
        h(Composer, { lane, selection, ...lanes }),
        row(
          h('input', { type: 'search', 'aria-label': t('search'), placeholder: t('search'), ...bound(search, setSearch) }),
          button(newestFirst ? 'newest' : 'oldest', () => setNewestFirst(!newestFirst))),
        attached.length > 0 && row(
          h('p', { role: 'status' }, `${t('attached')} ${attached.length}`),
          button('detach', () => lanes.act('panel-attach', { keys: [] }))),
        // Drafts stand apart from the list, so that no search, tab or deletion can take one away.
        drafts.map(opened => h(Editor, { key: opened.key, opened, done: () => setDrafts(now => toggled(now, opened)), ...lanes })),
        listed.map((note, index) => h(Note, {
          key: note.key ?? index, note, attached, showLane: Boolean(search), isPinned: pins.includes(note.key),
          pin: () => setPins(toggled(pins, note.key)), edit: () => setDrafts([...drafts, note]), ...lanes,
        })),
        !listed.length && !drafts.length && h('p', { className: 'an-dim' }, t('empty')))
    }

    function Notes({ session }) {
      useSyncExternalStore(watchLanguage, () => document.documentElement.lang)
      const [isOpen, setOpen] = useState(false)
      const [search, setSearch] = useState('')
      const [opener, panel, selection] = [useRef(), useRef(), useSelection()]
      const lanes = useLanes(session, search, isOpen)
      const { state, error } = lanes
      useEffect(() => void (isOpen && panel.current.focus()), [isOpen])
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
        // Hidden rather than removed, so that a half-written note is still there when it opens again.
        h('aside', { ref: panel, className: 'an-panel an-stack', hidden: !isOpen, tabIndex: -1, 'aria-label': t('notes'), onKeyDown },
          row(h('h2', null, t('notes')), h('button', { 'aria-label': t('hide'), onClick: hide }, '✕')),
          alert(error || state?.trouble),
          state?.code === 'setup' && h(Setup, { suggested: state.suggested, ...lanes }),
          state?.notes && h(Lanes, { session, search, setSearch, selection, lanes })))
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
        const Button = ({ sessionId }) => h(Notes, { key: sessionId, session: sessionId })
        fill('conversation.session.header.utilities', { id: 'agent-notes', order: 50 }, Button)
        fill('conversation.input.dock', { id: 'agent-notes', order: 50 }, firstAnswer(ctx))
        for (const key of COMMANDS) fill('conversation.chat.commandview', { key }, Answer)
      },
    }
  },
})
