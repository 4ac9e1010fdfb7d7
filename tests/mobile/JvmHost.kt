// The Kotlin host on the JVM, over standard input and output. Each line is a word, a space and the rest.

import dev.bothy.host.Engine
import dev.bothy.host.Host
import dev.bothy.host.Platform
import dev.bothy.host.Secrets
import dev.bothy.host.Shown
import dev.bothy.host.Sql
import dev.bothy.host.Stream
import dev.bothy.host.deliveryOf
import java.io.File
import java.sql.DriverManager
import org.json.JSONArray
import org.json.JSONObject

fun say(word: String, rest: Any?) = synchronized(System.out) { System.out.write("$word $rest\n".toByteArray()) }

class JdbcSql(file: File) : Sql {
    private val connection = DriverManager.getConnection("jdbc:sqlite:$file")

    private fun prepared(statement: String, arguments: Array<out Any>) =
        connection.prepareStatement(statement).apply { arguments.forEachIndexed { at, value -> setObject(at + 1, value) } }

    override fun change(statement: String, vararg arguments: Any) {
        prepared(statement, arguments).use { it.execute() }
    }

    override fun query(statement: String, vararg arguments: String) =
        prepared(statement, arguments).use {
            val rows = it.executeQuery()
            buildList { while (rows.next()) add(List<Any?>(rows.metaData.columnCount) { at -> rows.getObject(at + 1) }) }
        }

    override fun <T> transaction(work: () -> T): T {
        change("BEGIN IMMEDIATE")
        return runCatching(work).also { change(if (it.isSuccess) "COMMIT" else "ROLLBACK") }.getOrThrow()
    }
}

class Desk(private val folder: File, private val assets: File) : Platform, Secrets {
    @Volatile var person = JSONObject()
    private val keys = java.util.Collections.synchronizedMap(HashMap<String, String?>())

    override val secrets = this

    override fun get(slot: String) = keys[slot]

    override fun set(slot: String, key: String?) = keys.set(slot, key)

    override fun openSql() = JdbcSql(File(folder, "store.db"))

    override fun freeBytes() = folder.usableSpace

    override fun asset(name: String) = File(assets, name).takeIf { it.isFile }?.readBytes()

    override fun askForKey(origin: String) = person.opt("type") as String?

    override fun pick(isPhoto: Boolean) = (person.optJSONArray("pick") ?: JSONArray()).map { File("$it") }.map { it.name to Stream(it.inputStream()) }

    override fun pickPlace(name: String) =
        (person.opt("saveTo") as String?)?.let(::File)?.let { file -> Stream(output = file.outputStream()) { if (it) file.delete() } }

    override fun notify(notice: Shown) = say("shown", JSONObject(notice).put("method", "notice.show"))

    override fun showWork(runs: List<Shown>, isPaused: Boolean) =
        say("shown", JSONObject(mapOf("method" to "work.show", "runs" to runs.map(::JSONObject), "isPaused" to isPaused)))
}

fun main(arguments: Array<String>) {
    val desk = Desk(File(arguments[0]), File(arguments[1]))
    val host = Host(desk) { say("frame", it) }
    val engine = Engine(host, { say("frame", it) }) { say("show", JSONObject.quote(it.html)) }
    engine.onEvent = { _, event -> say("event", event["type"]) }
    for (line in System.`in`.bufferedReader().lineSequence()) {
        val (word, rest) = line.split(' ', limit = 2)
        when (word) {
            "frame" -> host.receive(rest)
            "load" -> say("page", JSONObject(host.load()))
            "will" -> desk.person = JSONObject(rest)
            "lifecycle" -> host.lifeCycle(JSONObject(rest).getString("state"))
            "opened" -> JSONObject(rest).run { host.opened(getString("workspace"), getString("run")) }
            "delivery" -> say("script", deliveryOf("token", rest))
            "stop" -> engine.stop("Stopped.")
            "start" -> engine.start()
            "call" -> {
                val given = JSONArray(rest).toList()
                engine.call(given[0] as String?, given[1] as String, *given.drop(2).toTypedArray()).whenComplete { value, error ->
                    say("answer", JSONObject(mapOf("value" to value, "error" to error?.cause?.message)))
                }
            }
        }
    }
    System.exit(0)
}
