// The store port on SQLite: one table, in which each store has a space of keys.
package dev.bothy.host

/** One connection, used from one thread. A full disk is a Failure with the code `disk-full`. */
interface Sql {
    /** Its arguments are strings and byte arrays. */
    fun change(statement: String, vararg arguments: Any)

    /** Each row's columns are strings and byte arrays. An empty blob may come as null. */
    fun query(statement: String, vararg arguments: String): List<List<Any?>>

    fun <T> transaction(work: () -> T): T
}

private const val LAYOUT = 1

/** Android's cursor holds 2 MB at a time, so a longer value is read in pieces. */
private const val PIECE_BYTES = 1 shl 20
private const val ROW = "FROM entries WHERE space = ? AND key = ?"

class Store(private val sql: Sql) {
    private var isRelaxed: Boolean? = null

    init {
        if (sql.query("PRAGMA user_version")[0][0].toString().toInt() > LAYOUT) {
            throw Failure("newer-format", "A newer version of the app wrote it.")
        }
        sql.query("PRAGMA journal_mode = WAL")
        sql.change("CREATE TABLE IF NOT EXISTS entries (space TEXT NOT NULL, key TEXT NOT NULL, value BLOB NOT NULL, UNIQUE (space, key))")
        sql.change("PRAGMA user_version = $LAYOUT")
    }

    fun get(space: String, key: String): ByteArray? =
        sql.query("SELECT substr(value, 1, $PIECE_BYTES) $ROW", space, key).firstOrNull()?.let { whole(space, key, it[0]) }

    fun has(space: String, key: String) = sql.query("SELECT 1 $ROW", space, key).isNotEmpty()

    fun keys(range: Params) = select("key", range).map { it[0] }

    fun scan(range: Params) =
        select("key, substr(value, 1, $PIECE_BYTES)", range).map { (key, first) ->
            listOf(key, whole(range["space"], key as String, first))
        }

    fun write(params: Params): Boolean {
        val space = params.text("space")
        val (rows, expected) = listOf("rows", "expected").map { params.pairs<ByteArray?>(it) }
        val relaxed: Boolean = params["relaxed"]
        if (relaxed != isRelaxed) sql.change("PRAGMA synchronous = ${if (relaxed) "NORMAL" else "FULL"}")
        isRelaxed = relaxed
        return sql.transaction {
            expected.all { (key, value) -> get(space, key).contentEquals(value) }.also { holds ->
                for ((key, value) in if (holds) rows else emptyList()) {
                    if (value == null) sql.change("DELETE $ROW", space, key)
                    else sql.change("REPLACE INTO entries VALUES (?, ?, ifnull(?, x''))", space, key, value)
                }
            }
        }
    }

    fun drop(space: String) = sql.change("DELETE FROM entries WHERE space = ?", space)

    fun compact() {
        sql.change("VACUUM")
        sql.query("PRAGMA wal_checkpoint(TRUNCATE)")
    }

    fun usedBytes() = listOf("page_count", "page_size").map { sql.query("PRAGMA $it")[0][0].toString().toLong() }.reduce(Long::times)

    fun dropCache() = sql.change("PRAGMA shrink_memory")

    private fun select(columns: String, range: Params): List<List<Any?>> {
        val above = if (range["skipsLower"]) ">" else ">="
        val order = if (range["reverse"]) "DESC" else "ASC"
        val statement = "SELECT $columns FROM entries WHERE space = ? AND key $above ? AND key < ? ORDER BY key $order LIMIT ?"
        return sql.query(statement, range["space"], range["lower"], range["upper"], range.get<Number>("limit").toString())
    }

    private fun whole(space: String, key: String, first: Any?): ByteArray {
        var piece = first as ByteArray? ?: return ByteArray(0)
        if (piece.size < PIECE_BYTES) return piece
        val value = java.io.ByteArrayOutputStream().apply { write(piece) }
        while (piece.size == PIECE_BYTES) {
            piece = sql.query("SELECT substr(value, ?, $PIECE_BYTES) $ROW", "${value.size() + 1}", space, key)[0][0] as ByteArray? ?: break
            value.write(piece)
        }
        return value.toByteArray()
    }
}
