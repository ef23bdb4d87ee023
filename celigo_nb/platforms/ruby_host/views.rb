# A script's `input`, `output` and `error`, which turn JSON into its maps and lists, and back.

require "date"
require "json"
require "set"
require "time"

module SnapHost
  module Documents
    # Ruby's JSON damages or refuses half a surrogate pair, so a script holds one as its three bytes.
    ESCAPE = /\\ud[89ab]\h\h\\ud[c-f]\h\h|\\u(d[89a-f]\h\h)|\\./i
    HALF_PAIR = /(\xED[\xA0-\xBF][\x80-\xBF])/n

    class << self
      attr_accessor :max_depth

      def parse(line)
        line = line.gsub(ESCAPE) { |escape| $1 ? [$1.hex].pack("U").b : escape } if line.match?(/\\ud/i)
        JSON.parse(line.force_encoding("UTF-8"), object_class: LinkedHashMap, array_class: ArrayList, max_nesting: false)
      end

      # `within` has the containers around the value.
      def json(value, path = [], within = [])
        case value
        when nil then "null"
        when true, false, Integer then value.to_s
        when Float then value.finite? ? value.to_s : "null"
        when String, Symbol then quoted(value.to_s, path)
        when Exception then quoted(readable(value.message), path)
        when Time, DateTime then quoted(value.iso8601(value.strftime("%N").to_i.zero? ? 0 : 6), path)
        when Date then quoted(value.iso8601, path)
        when Hash, Array, Set then container(value, path, within)
        else refuse(value, path, "JSON has no such type")
        end
      end

      def readable(text)
        utf8(text).scrub
      end

      private

      def container(value, path, within)
        refuse(value, path, "it contains itself") if within.any? { |outer| outer.equal?(value) }
        refuse(value, path.first(5), "it is nested more than #{max_depth} deep below there") if within.size >= max_depth
        within += [value]
        return "{#{fields(value, path, within).join(',')}}" if value.is_a?(Hash)

        "[#{value.each_with_index.map { |item, index| json(item, path + [index], within) }.join(',')}]"
      end

      def fields(map, path, within)
        names = Set.new
        map.map do |key, item|
          case key
          when String, Symbol, Integer, Float, true, false then name = key.to_s
          else refuse(map, path, "it has a key of type #{key.class}")
          end
          refuse(map, path, "two of its keys are both written as #{name}") unless names.add?(name)
          "#{quoted(name, path)}:#{json(item, path + [name], within)}"
        end
      end

      def utf8(text)
        return text if text.encoding == Encoding::UTF_8
        return text.dup.force_encoding("UTF-8") if [Encoding::BINARY, Encoding::US_ASCII].include?(text.encoding)

        text.encode("UTF-8")
      end

      def quoted(text, path)
        text = utf8(text)
        return JSON.generate(text) if text.valid_encoding?

        pieces = text.b.split(HALF_PAIR).each_with_index.map do |piece, index|
          next format("\\u%04x", piece.unpack1("U")) if index.odd?

          refuse(text, path, "its bytes are not UTF-8") unless utf8(piece).valid_encoding?
          JSON.generate(utf8(piece))[1..-2]
        end
        "\"#{pieces.join}\""
      end

      def refuse(value, path, reason)
        place = path.map { |step| step.is_a?(Integer) ? "[#{step}]" : ".#{readable(step)}" }.join
        raise TypeError, "Cannot write the #{value.class.to_s.delete_prefix('SnapHost::')} at $#{place}: #{reason}."
      end
    end
  end

  # A script's `input`.
  class Input
    extend JavaNames
    include Cursor

    def initialize(lines)
      @lines, @count, @ended = lines, 0, false
      @alive = ObjectSpace::WeakMap.new
    end

    def hasNext
      if !@ended && @lines.eof?
        @ended = true
        Journal.write("next", 0)
      end
      !@ended
    end

    def next
      line = @lines.gets or raise NoSuchElementException, "The input view has no more documents."
      Journal.write("next", 1)
      @count += 1
      document = Documents.parse(line)
      if document.is_a?(Enumerable)
        document.instance_variable_set(:@number, @count - 1)
        @alive[document] = document
      end
      document
    end

    # Which input document this is, if any. A copy carries its original's number, so the object must match too.
    def number_of(document)
      document.instance_variable_get(:@number) if @alive.key?(document)
    end

    add_ruby_names
  end

  # A script's `output` or `error`.
  class Output
    def initialize(view, input)
      @view, @input = view, input
    end

    def write(original, data = (alone = true; original))
      json, number = Documents.json(data), @input.number_of(original)
      Journal.write("finding", "snap-write-without-lineage", {}) if alone || number.nil?
      Journal.write_json(@view, number, json)
    end
  end
end
